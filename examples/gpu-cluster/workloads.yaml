# They arrive in this order. The last, trainer, does not get in.
apiVersion: v1
kind: Pod
metadata: {name: pretrain}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "16"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: four-a100s}]
---
apiVersion: v1
kind: Pod
metadata: {name: notebook}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "4"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: one-a100}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference}
spec:
  replicas: 2
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      containers:
        - name: main
          image: registry.k8s.io/pause:3.10.1
          resources:
            requests: {cpu: "2"}
            claims: [{name: gpus}]
      resourceClaims: [{name: gpus, resourceClaimTemplateName: one-l4}]
---
apiVersion: v1
kind: Pod
metadata: {name: trainer}
spec:
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources:
        requests: {cpu: "8"}
        claims: [{name: gpus}]
  resourceClaims: [{name: gpus, resourceClaimTemplateName: a100-pair}]
