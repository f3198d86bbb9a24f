# One accelerator on offer whole, in halves and in quarters, and two NICs whose bandwidth is shared.
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: dev-box-counters}
spec:
  driver: accel.example.com
  nodeName: dev-box
  pool: {name: dev-box, generation: 1, resourceSliceCount: 2}
  sharedCounters:
    - name: card-0
      counters: {slice-0: {value: "1"}, slice-1: {value: "1"}, slice-2: {value: "1"}, slice-3: {value: "1"}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: dev-box-accelerators}
spec:
  driver: accel.example.com
  nodeName: dev-box
  pool: {name: dev-box, generation: 1, resourceSliceCount: 2}
  devices:
    - name: whole
      attributes: {profile: {string: whole}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 64Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-0: {value: "1"}, slice-1: {value: "1"}, slice-2: {value: "1"}, slice-3: {value: "1"}}
    - name: half-0
      attributes: {profile: {string: half}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 32Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-0: {value: "1"}, slice-1: {value: "1"}}
    - name: half-1
      attributes: {profile: {string: half}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 32Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-2: {value: "1"}, slice-3: {value: "1"}}
    - name: quarter-0
      attributes: {profile: {string: quarter}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 16Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-0: {value: "1"}}
    - name: quarter-1
      attributes: {profile: {string: quarter}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 16Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-1: {value: "1"}}
    - name: quarter-2
      attributes: {profile: {string: quarter}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 16Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-2: {value: "1"}}
    - name: quarter-3
      attributes: {profile: {string: quarter}, resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity: {memory: {value: 16Gi}}
      consumesCounters:
        - counterSet: card-0
          counters: {slice-3: {value: "1"}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: dev-box-nics}
spec:
  driver: nic.example.com
  nodeName: dev-box
  pool: {name: dev-box, generation: 1, resourceSliceCount: 1}
  devices:
    - name: nic-0
      allowMultipleAllocations: true
      attributes: {resource.kubernetes.io/pcieRoot: {string: pci0}}
      capacity:
        bandwidth:
          value: 100G
          requestPolicy: {default: 10G, validRange: {min: 10G, step: 10G}}
    - name: nic-1
      allowMultipleAllocations: true
      attributes: {resource.kubernetes.io/pcieRoot: {string: pci1}}
      capacity:
        bandwidth:
          value: 100G
          requestPolicy: {default: 10G, validRange: {min: 10G, step: 10G}}
