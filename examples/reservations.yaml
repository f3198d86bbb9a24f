# Koordinator: a Reservation keeps most of a node for the web pods, so batch-2 finds no room.
apiVersion: v1
kind: Node
metadata: {name: worker-1}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata: {name: worker-2}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: scheduling.koordinator.sh/v1alpha1
kind: Reservation
metadata: {name: web-headroom}
spec:
  allocateOnce: false
  allocatePolicy: Restricted
  owners:
    - labelSelector: {matchLabels: {app: web}}
  template:
    spec:
      schedulerName: koord-scheduler
      containers:
        - name: main
          image: registry.k8s.io/pause:3.10.1
          resources: {requests: {cpu: "6"}}
---
apiVersion: v1
kind: Pod
metadata: {name: web-1, labels: {app: web}}
spec:
  schedulerName: koord-scheduler
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources: {requests: {cpu: "2"}}
---
apiVersion: v1
kind: Pod
metadata: {name: batch-1}
spec:
  schedulerName: koord-scheduler
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources: {requests: {cpu: "3"}}
---
apiVersion: v1
kind: Pod
metadata: {name: batch-2}
spec:
  schedulerName: koord-scheduler
  containers:
    - name: main
      image: registry.k8s.io/pause:3.10.1
      resources: {requests: {cpu: "3"}}
