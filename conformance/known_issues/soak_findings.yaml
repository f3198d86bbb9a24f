# Found by running the suite shuffled and in parallel. A race can end any scenario, so none is named.

- id: kubernetes-growing-slice-scheduler
  title: The scheduler panics if a slice grows while a taint rule or a class changes
  component: kube-scheduler
  versions: [">=1.34,<=1.37.2"]
  link: docs/faults/growing-slice-crash.md
  intermittent: true
  fails:
    - crash: (?s)index out of range.*Tracker\)\.syncSlice

- id: kubernetes-growing-slice-controllers
  title: The controller manager panics if a slice grows while a class changes
  component: kube-controller-manager
  versions: [">=1.34,<1.35"]
  link: docs/faults/growing-slice-crash.md
  intermittent: true
  fails:
    - crash: (?s)index out of range.*Tracker\)\.syncSlice
