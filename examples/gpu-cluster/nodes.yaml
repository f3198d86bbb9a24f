# Two nodes with A100s, one with L4s, and one with no GPU.
apiVersion: v1
kind: Node
metadata:
  name: a100-1
  labels: {kubernetes.io/hostname: a100-1, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: "32", memory: 256Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a100-2
  labels: {kubernetes.io/hostname: a100-2, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: "32", memory: 256Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: l4-1
  labels: {kubernetes.io/hostname: l4-1, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-1
  labels: {kubernetes.io/hostname: cpu-1, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
