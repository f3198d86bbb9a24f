# For `schedspec explain` and `schedspec snapshot`, which write nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: schedspec-read-only
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, pods]
    verbs: [get, list]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [get, list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list]
  - apiGroups: [scheduling.koordinator.sh]
    resources: [devices, reservations]
    verbs: [get, list]
