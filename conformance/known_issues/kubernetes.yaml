- id: kubernetes-133705
  title: With consumable capacity on, the allocator checks the wrong device, or crashes
  component: kube-scheduler
  versions: [">=1.34,<1.35"]
  gates: [DRAConsumableCapacity]
  link: https://github.com/kubernetes/kubernetes/issues/133705
  says: cannot allocate all claims
  involves: [capacity]
  fails:
    - {scenario: DRA-CAP-19, step: pod "b" is bound}
    - {scenario: DRA-CAP-17, step: is allocated "free"}
    - {scenario: DRA-CAP-20, step: is allocated these devices}
    - {scenario: DRA-CAP-22, step: is allocated "large"}
    - {scenario: DRA-CAP-30, step: is allocated "large"}
    - {scenario: DRA-ALL-1, crash: CmpRequestOverCapacity}
    - {scenario: DRA-CAP-8, crash: CmpRequestOverCapacity}
    - {scenario: DRA-POOL-2, crash: CmpRequestOverCapacity}
    - {scenario: DRA-POOL-13, crash: CmpRequestOverCapacity}
    - {scenario: DRA-POOL-14, crash: CmpRequestOverCapacity}

- id: kubernetes-134434
  title: A NoExecute taint evicts a pod whose request tolerates it
  component: kube-scheduler
  versions: [">=1.34,<1.35"]
  link: https://github.com/kubernetes/kubernetes/issues/134434
  fails:
    - {scenario: DRA-EVICT-2, step: pod "hardy" is untouched}

- id: kubernetes-134789
  title: A class's configuration is recorded for requests of other classes
  component: kube-scheduler
  versions: [">=1.34,<1.34.2"]
  link: https://github.com/kubernetes/kubernetes/issues/134789
  fails:
    - {scenario: DRA-CONFIG-2, step: claim "c" has}

- id: kubernetes-135022
  title: distinctAttribute is not enforced
  component: kube-scheduler
  versions: [">=1.34,<1.35"]
  link: https://github.com/kubernetes/kubernetes/issues/135022
  involves: [distinctAttribute]
  fails:
    - {scenario: DRA-DISTINCT-1, step: is allocated}
    - {scenario: DRA-DISTINCT-3, step: stays pending}

- id: kubernetes-136566
  title: Under rapid scheduling a device is given out twice
  component: kube-scheduler
  versions: [">=1.34,<=1.34.3"]
  link: https://github.com/kubernetes/kubernetes/issues/136566
  intermittent: true
  fails:
    - {scenario: DRA-CLAIM-17, step: 8 pods are scheduled}
    - {scenario: DRA-CLAIM-17, invariant: device-held-twice}

- id: kubernetes-137347
  title: All fails as a later alternative
  component: kube-scheduler
  versions: [">=1.34,<1.36"]
  link: https://github.com/kubernetes/kubernetes/issues/137347
  says: cannot allocate all claims
  involves: [firstAvailable, All]
  fails:
    - {scenario: DRA-ALT-7, step: is bound}

- id: kubernetes-138882
  title: All on a device that draws on counters crashes the scheduler
  component: kube-scheduler
  versions: [">=1.36,<=1.36.1"]
  link: https://github.com/kubernetes/kubernetes/issues/138882
  fails:
    - {scenario: DRA-PART-6, crash: checkAvailableCounters}
    - {scenario: DRA-PART-7, crash: checkAvailableCounters}

- id: kubernetes-139016
  title: A pod with a shared claim and a claim of its own stays pending
  component: kube-scheduler
  versions: [">=1.35,<=1.36.1"]  # 1.35.2 is inside koord-scheduler 1.8.0, which shows it.
  link: https://github.com/kubernetes/kubernetes/issues/139016
  intermittent: true
  fails:
    - {scenario: DRA-SHARE-8, step: 3 pods are scheduled}
    - {scenario: DRA-ALT-17, step: pod "p" is bound}
    - {scenario: DRA-ALT-18, step: pod "p" is bound}

- id: kubernetes-139651
  title: The scheduler ignores DeviceTaintRules, and crashes when a slice changes while one exists
  component: kube-scheduler
  versions: [">=1.36,<1.36.3"]
  link: https://github.com/kubernetes/kubernetes/pull/139651
  fails:
    - {scenario: DRA-RULE-1, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-2, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-3, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-4, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-5, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-5, step: asks for claim}
    - {scenario: DRA-RULE-7, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-8, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-9, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-10, crash: tracker.typedSlice}
    - {scenario: DRA-RULE-11, crash: tracker.typedSlice}
    - {crash: tracker.typedSlice}

- id: kubernetes-139730
  title: A claim's configuration is repeated for each request that it names
  component: kube-scheduler
  versions: [">=1.34,<=1.36.2"]
  link: https://github.com/kubernetes/kubernetes/issues/139730
  fails:
    - {scenario: DRA-CONFIG-3, step: claim "c" has}

- id: kubernetes-140433
  title: A second share of a partition with no capacities is charged for its counters again
  component: kube-scheduler
  versions: [">=1.36.2,<1.37"]
  link: https://github.com/kubernetes/kubernetes/issues/140433
  says: cannot allocate all claims
  involves: [consumesCounters]
  fails:
    - {scenario: DRA-PART-14, step: pod "b" is bound}

- id: kubernetes-140434
  title: Two drivers' pools of one name share their counters
  component: kube-scheduler
  versions: [">=1.35,<=1.36.2"]
  link: https://github.com/kubernetes/kubernetes/issues/140434
  says: cannot allocate all claims
  involves: [consumesCounters]
  fails:
    - {scenario: DRA-PART-11, step: is bound}

- id: kubernetes-140438
  title: distinctAttribute remembers only the last device of each request
  component: kube-scheduler
  versions: [">=1.34,<=1.36.2"]
  link: https://github.com/kubernetes/kubernetes/issues/140438
  involves: [distinctAttribute]
  fails:
    - {scenario: DRA-DISTINCT-2, step: is allocated}

- id: kubernetes-141467
  title: A pod is never bound if its extended resource is backed by a device that takes node resources
  component: kube-scheduler
  versions: [">=1.37,<=1.37.2"]
  gates: [DRANodeAllocatableResources]
  link: https://github.com/kubernetes/kubernetes/issues/141467
  says: no mapping found in pod reference
  fails:
    - {scenario: DRA-NODERES-9, step: pod "p" is bound}

- id: kubernetes-node-allocatable-wake
  title: A pod whose device takes node resources is not woken when another pod frees them
  component: kube-scheduler
  versions: [">=1.37,<=1.37.2"]
  gates: [DRANodeAllocatableResources]
  link: docs/faults/node-allocatable-wake.md
  intermittent: true
  fails:
    - {scenario: DRA-NODERES-5, step: pod "high" is bound}
    - {scenario: DRA-NODERES-8, step: pod "b" is bound}

- id: kubernetes-141620
  title: A DeviceTaintRule with no selector taints every device
  component: kube-scheduler
  versions: [">=1.34,<=1.37.0"]
  link: https://github.com/kubernetes/kubernetes/issues/141620
  fails:
    - {scenario: DRA-RULE-8, step: is bound}

- id: kubernetes-141829
  title: One node's incomplete pool blocks All on every other node
  component: kube-scheduler
  versions: [">=1.34,<=1.37.2"]
  link: https://github.com/kubernetes/kubernetes/issues/141829
  says: asks for all devices, but resource pool
  fails:
    - {scenario: DRA-ISOLATION-1, step: is bound}

- id: kubernetes-allocation-timestamp
  title: No further pod can use an allocation that has no timestamp
  component: kube-scheduler
  versions: [">=1.34,<=1.37.2"]
  gates: [DRADeviceBindingConditions]
  link: docs/faults/allocation-timestamp.md
  says: "add reservation to claim .* status.allocation: Invalid value"
  fails:
    - {scenario: DRA-UPGRADE-1, step: is bound}
    - {scenario: DRA-UPGRADE-2, step: pod "after" is bound}

- id: kubernetes-toleration-effect
  title: A toleration with no effect lets a pod onto a NoExecute device, and it is then evicted
  component: kube-scheduler
  versions: [">=1.35,<=1.37.2"]
  link: docs/faults/toleration-effect.md
  fails:
    - {scenario: DRA-TOLERATE-1, step: pod "hardy" is untouched}

- id: kubernetes-134393
  title: A pod is not woken when the pod whose anti-affinity kept it out has gone
  component: kube-scheduler
  versions: [">=1.34,<1.35"]
  link: https://github.com/kubernetes/kubernetes/issues/134393
  fails:
    - {scenario: FW-AFFINITY-10, step: pod "job" is bound}
    - {scenario: FW-PREEMPT-22, step: pod "high" is bound}

- id: kubernetes-preemptor-host-port
  title: A preemptor that needs a victim's host port is not woken once its last victim has gone
  component: kube-scheduler
  versions: [">=1.34,<=1.37.2"]
  link: docs/faults/preemptor-host-port.md
  intermittent: true
  fails:
    - {scenario: FW-SAFETY-1, step: pod "high" is bound}
