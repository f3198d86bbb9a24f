# Faults in gangs and elastic quotas. Each was seen on v1.8.0 and says nothing of other releases.

- id: koordinator-gated-member
  title: A gang's member is bound alone while another has a scheduling gate
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-gated-member.md
  fails:
    - {scenario: KGANG-SAFETY-2, step: 'pod "free" is held'}

- id: koordinator-surplus-sleeps
  title: A gang's members beyond its minimum are not tried
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-surplus-sleeps.md
  fails:
    - {scenario: KGANG-SAFETY-3, step: 'gang "job" is bound'}

- id: koordinator-once-gang
  title: Two members of a gang share one allocateOnce reservation
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-once-gang.md
  fails:
    - {scenario: KGANG-SAFETY-4, step: 'gang "job" stays pending'}

- id: koordinator-evicts-for-no-gang
  title: Pods are evicted for a gang that cannot fit
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-evicts-for-no-gang.md
  intermittent: true
  fails:
    - {scenario: KGANG-SAFETY-5, step: 'pod "low" is untouched'}
    - {scenario: KGANG-SAFETY-7, step: 'pod "low" is untouched'}
    - {scenario: KGANG-SAFETY-7, step: 'gang "job" stays pending'}

- id: koordinator-half-after-preemption
  title: After DefaultPreemption, a gang is bound in part
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-half-after-preemption.md
  intermittent: true
  fails:
    - {scenario: KGANG-SAFETY-6, step: 'gang "job" is bound'}

- id: koordinator-half-in-quota
  title: A gang that exceeds its quota is bound in part
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-half-in-quota.md
  intermittent: true
  fails:
    - {scenario: KGANG-QUOTA-4, step: 'gang "job" stays pending'}

- id: koordinator-quota-on-reservation
  title: A Reservation that belongs to a quota is refused although the quota is idle
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-quota-on-reservation.md
  fails:
    - {scenario: QUOTA-SAFETY-1, step: becomes Available}

- id: koordinator-quota-never-preempts
  title: A pod that its quota refuses is nominated, and nothing is evicted
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-quota-never-preempts.md
  says: Insufficient quotas
  fails:
    - {scenario: QUOTA-SAFETY-2, step: 'pod "low" is preempted'}

- id: koordinator-evicts-for-no-quota
  title: Pods are evicted for a pod that exceeds its quota
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-evicts-for-no-quota.md
  fails:
    - {scenario: QUOTA-SAFETY-3, step: 'pod "low" is untouched'}

- id: koordinator-opt-out-ignored
  title: ElasticQuota preempts a pod that is labelled disable-preemptible
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-opt-out-ignored.md
  intermittent: true
  fails:
    - {scenario: QUOTA-SAFETY-4, step: 'pod "low" is untouched'}

- id: koordinator-quota-burst
  title: Pods that arrive together exceed their quota's max
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-quota-burst.md
  intermittent: true
  fails:
    - {scenario: QUOTA-SAFETY-5, step: 2 pods are scheduled}
    - {scenario: KGANG-QUOTA-2, step: 'gang "job" stays pending'}
    - {scenario: KGANG-QUOTA-3, step: 'gang "job" stays pending'}

- id: koordinator-quota-recreated
  title: A quota that is created again forgets its running pods
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-quota-recreated.md
  fails:
    - {scenario: QUOTA-SAFETY-6, step: 'pod "second" stays pending'}

- id: koordinator-stale-min
  title: A quota takes part of its sibling's min, which is still scaled down
  component: koord-scheduler
  versions: ["==1.8.0"]
  link: docs/faults/koordinator-stale-min.md
  intermittent: true
  fails:
    - {scenario: QUOTA-SAFETY-7, step: 'pod "p" stays pending'}
