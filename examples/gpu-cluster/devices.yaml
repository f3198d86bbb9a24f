# What a DRA driver publishes: four GPUs to a node, two on each NUMA node. One of them is ailing.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors:
    - cel: {expression: device.driver == "gpu.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: a100-1-gpus}
spec:
  driver: gpu.example.com
  nodeName: a100-1
  pool: {name: a100-1, generation: 1, resourceSliceCount: 1}
  devices:
    - name: gpu-0
      attributes: {model: {string: a100}, numa: {int: 0}}
      capacity: {memory: {value: 80Gi}}
    - name: gpu-1
      attributes: {model: {string: a100}, numa: {int: 0}}
      capacity: {memory: {value: 80Gi}}
    - name: gpu-2
      attributes: {model: {string: a100}, numa: {int: 1}}
      capacity: {memory: {value: 80Gi}}
      taints: [{key: gpu.example.com/ecc-errors, effect: NoSchedule}]
    - name: gpu-3
      attributes: {model: {string: a100}, numa: {int: 1}}
      capacity: {memory: {value: 80Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: a100-2-gpus}
spec:
  driver: gpu.example.com
  nodeName: a100-2
  pool: {name: a100-2, generation: 1, resourceSliceCount: 1}
  devices:
    - name: gpu-0
      attributes: {model: {string: a100}, numa: {int: 0}}
      capacity: {memory: {value: 80Gi}}
    - name: gpu-1
      attributes: {model: {string: a100}, numa: {int: 0}}
      capacity: {memory: {value: 80Gi}}
    - name: gpu-2
      attributes: {model: {string: a100}, numa: {int: 1}}
      capacity: {memory: {value: 80Gi}}
    - name: gpu-3
      attributes: {model: {string: a100}, numa: {int: 1}}
      capacity: {memory: {value: 80Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: l4-1-gpus}
spec:
  driver: gpu.example.com
  nodeName: l4-1
  pool: {name: l4-1, generation: 1, resourceSliceCount: 1}
  devices:
    - name: gpu-0
      attributes: {model: {string: l4}, numa: {int: 0}}
      capacity: {memory: {value: 24Gi}}
    - name: gpu-1
      attributes: {model: {string: l4}, numa: {int: 0}}
      capacity: {memory: {value: 24Gi}}
    - name: gpu-2
      attributes: {model: {string: l4}, numa: {int: 1}}
      capacity: {memory: {value: 24Gi}}
    - name: gpu-3
      attributes: {model: {string: l4}, numa: {int: 1}}
      capacity: {memory: {value: 24Gi}}
