# Optional, beside schedspec-run. Without it, the scenarios that inject faults are unsupported, and the
# feature gates are taken to be the release's defaults.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: schedspec-optional
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [get, list, create, delete]
  - nonResourceURLs: [/metrics]
    verbs: [get]
