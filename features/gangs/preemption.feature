@schedspec @needs:gangs @needs:pod-groups
Feature: Gangs and preemption
  Source: KEP-5710 https://kep.k8s.io/5710

  Background:
    Given a node "a" with 8 cpu
    And a node "b" with 8 cpu

  Rule: A gang preempts only if it then fits

    Background:
      Given pod "low-a" runs on "a" with 6 cpu

    @id:GANG-PREEMPT-1
    Scenario: It evicts on each node that it needs
      Given pod "low-b" runs on "b" with 6 cpu
      When gang "g" of 2 with priority 10 asks for 6 cpu
      Then pod "low-a" is preempted
      And pod "low-b" is preempted
      And gang "g" is bound

    @id:GANG-PREEMPT-2
    Scenario: A gang that would still not fit evicts nobody
      When gang "g" of 3 with priority 10 asks for 6 cpu
      Then gang "g" stays pending
      And pod "low-a" is untouched

    @id:GANG-PREEMPT-3
    Scenario: A pod that it cannot evict on one node saves the pod on the other
      Given pod "peer" with priority 10 runs on "b" with 6 cpu
      When gang "g" of 2 with priority 10 asks for 6 cpu
      Then gang "g" stays pending
      And pod "low-a" is untouched

    @id:GANG-PREEMPT-4
    Scenario: A pod that is not in the way is spared
      Given pod "small" runs on "a" with 1 cpu
      When gang "g" of 2 with priority 10 asks for 6 cpu
      Then gang "g" is bound
      And pod "low-a" is preempted
      And pod "small" is untouched

    @id:GANG-PREEMPT-5
    Scenario: A gang that fits as things are evicts nobody
      When gang "g" of 2 with priority 10 asks for 4 cpu
      Then gang "g" is bound
      And pod "low-a" is untouched

    @id:GANG-PREEMPT-6
    Scenario: A gang whose class never preempts waits
      Given these objects:
        """
        {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 10, preemptionPolicy: Never}
        """
      When gang "g" of 2 asks for 6 cpu:
        """
        spec: {priorityClassName: patient}
        """
      Then gang "g" stays pending
      And pod "low-a" is untouched

    @id:GANG-PREEMPT-7
    Scenario: Of two pods that could go, the one of lower priority does
      Given pod "middle" with priority 5 runs on "b" with 4 cpu
      And pod "low-b" runs on "b" with 4 cpu
      When gang "g" of 2 with priority 10 pinned to "b" asks for 2 cpu
      Then pod "low-b" is preempted
      And gang "g" is bound
      And pod "middle" is untouched

    @id:GANG-PREEMPT-8
    Scenario: A pod on another node is evicted if a member may not share its zone
      Given node "a" becomes labelled "zone=one"
      And node "b" becomes labelled "zone=one"
      And pod "noisy" labelled "app=noisy" runs on "b" with 1 cpu
      When gang "g" of 2 with priority 10 pinned to "a" asks for 1 cpu:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: noisy}}}]
        """
      Then pod "noisy" is preempted
      And gang "g" is bound
      And pod "low-a" is untouched

    @id:GANG-PREEMPT-9
    Scenario: While its victim terminates, a gang evicts nobody else
      Given pod "slow" runs on "b" with 6 cpu:
        """
        spec: {terminationGracePeriodSeconds: 600}
        """
      When gang "g" of 2 with priority 10 pinned to "b" asks for 4 cpu
      Then pod "g-0" is nominated to "b"
      And pod "slow" has:
        """
        metadata: {deletionTimestamp: <any>}
        """
      When node "a" becomes labelled "changed=yes"
      And pod "slow" finishes terminating
      Then gang "g" is bound
      And pod "low-a" is untouched

  Rule: A group's disruption mode says whether its pods go together

    @id:GANG-VICTIM-1
    Scenario: By default a member goes alone
      Given a gang "g" of at least 2
      And pod "left" in gang "g" pinned to "a" asks for 6 cpu
      And pod "right" in gang "g" pinned to "b" asks for 6 cpu
      Then gang "g" is bound
      When pod "high" with priority 10 pinned to "a" asks for 6 cpu
      Then pod "left" is preempted
      And pod "high" is bound
      And pod "right" is untouched

    @id:GANG-VICTIM-2
    Scenario: In the mode all, members on other nodes go too
      Given a gang "g" of at least 2:
        """
        spec: {disruptionMode: {all: {}}}
        """
      And gang "g" of 2 asks for 6 cpu
      Then gang "g" is bound
      When pod "high" with priority 10 asks for 6 cpu
      Then pod "g-0" is preempted
      And pod "g-1" is preempted
      And pod "high" is bound

    @id:GANG-VICTIM-3
    Scenario: A lone pod goes before a group of equal priority
      Given pod "lone" runs on "a" with 4 cpu
      And a gang "g" of at least 2:
        """
        spec: {disruptionMode: {all: {}}}
        """
      And gang "g" of 2 pinned to "a" asks for 2 cpu
      Then gang "g" is bound
      When pod "high" with priority 10 pinned to "a" asks for 2 cpu
      Then pod "lone" is preempted
      And pod "g-0" is untouched

    @id:GANG-VICTIM-4
    Scenario: One gang evicts the whole of another
      Given a gang "low" of at least 2:
        """
        spec: {disruptionMode: {all: {}}}
        """
      And gang "low" of 2 asks for 6 cpu
      Then gang "low" is bound
      When gang "high" of 2 with priority 10 pinned to "a" asks for 3 cpu
      Then pod "low-0" is preempted
      And pod "low-1" is preempted
      And gang "high" is bound
