apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: accel.example.com}
spec:
  selectors:
    - cel: {expression: device.driver == "accel.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: nic.example.com}
spec:
  selectors:
    - cel: {expression: device.driver == "nic.example.com"}
