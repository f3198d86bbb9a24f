# Found by `schedspec fuzz`. Each says nothing of releases that it does not list.

- id: kubernetes-finished-pod-loop
  title: A claim is reserved for a finished pod, and released again, without end
  component: kube-controller-manager
  versions: [">=1.34,<=1.37.2"]
  link: docs/faults/kubernetes-finished-pod-loop.md
  fails:
    - {scenario: DRA-FUZZ-1, step: is untouched}
