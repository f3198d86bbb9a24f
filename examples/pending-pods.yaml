# Pods that gpu-cluster/ does not take, each for another reason.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: misspelt}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com
            selectors:
              - cel:
                  expression: device.attributes["gpu.example.com"].modle == "l4"
---
apiVersion: v1
kind: Pod
metadata: {name: typo}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "1"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: misspelt}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: large-gpu}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com
            selectors:
              - cel:
                  expression: device.capacity["gpu.example.com"].memory.isGreaterThan(quantity("100Gi"))
---
apiVersion: v1
kind: Pod
metadata: {name: big-model}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "1"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: large-gpu}]
---
apiVersion: v1
kind: Pod
metadata: {name: batch}
spec:
  nodeSelector: {topology.kubernetes.io/zone: east}
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "30"}
---
apiVersion: v1
kind: Pod
metadata: {name: forgotten}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "1"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: one-l4s}]
