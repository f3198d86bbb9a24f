# A GPU on a PCIe fabric, which its driver has to attach to the node before a pod may be bound.
apiVersion: v1
kind: Node
metadata: {name: host-1}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: fabric-gpu}
spec:
  selectors:
    - cel: {expression: device.driver == "fabric.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: fabric}
spec:
  driver: fabric.example.com
  allNodes: true
  pool: {name: fabric, generation: 1, resourceSliceCount: 1}
  devices:
    - name: gpu-0
      bindsToNode: true
      bindingConditions: [Attached]
      bindingFailureConditions: [AttachFailed]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu}
spec:
  devices:
    requests:
      - name: gpu
        exactly: {deviceClassName: fabric-gpu}
---
apiVersion: v1
kind: Pod
metadata: {name: render}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources: {claims: [{name: gpu}]}
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
