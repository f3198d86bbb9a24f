apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: whole-card}
spec:
  spec:
    devices:
      requests:
        - name: accel
          exactly:
            deviceClassName: accel.example.com
            selectors:
              - cel: {expression: 'device.attributes["accel.example.com"].profile == "whole"'}
---
# A quarter, with bandwidth on a NIC under the same PCIe root.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: quarter-with-nic}
spec:
  spec:
    devices:
      requests:
        - name: accel
          exactly:
            deviceClassName: accel.example.com
            selectors:
              - cel: {expression: 'device.attributes["accel.example.com"].profile == "quarter"'}
        - name: nic
          exactly:
            deviceClassName: nic.example.com
            capacity: {requests: {bandwidth: 25G}}
      constraints:
        - matchAttribute: resource.kubernetes.io/pcieRoot
