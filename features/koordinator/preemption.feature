@schedspec @needs:koordinator
Feature: Reservations and preemption
  The wording of a failed preemption depends on the scheduler's profile, so no scenario quotes it.

  Rule: A reserve pod is never a victim
    Source: Koordinator pull request 920, https://github.com/koordinator-sh/koordinator/pull/920

    Background:
      Given a node "reserved" with 4 cpu
      And a node "busy" with 4 cpu

    @id:RSV-PREEMPT-1
    Scenario: A real pod is evicted rather than a reservation
      A scheduler that took the reserve pod for a pod of priority 0 would think it the cheaper victim.

      Given an available reusable reservation "slot" of 4 cpu for pods labelled "app=web" on "reserved"
      And pod "low" with priority 10 runs on "busy" with 4 cpu
      When pod "high" with priority 1000 asks for 4 cpu
      Then pod "low" is preempted
      And pod "high" is bound to "busy" without a reservation
      And reservation "slot" is still Available

    @id:RSV-PREEMPT-2
    Scenario: With only a reservation in its way, a pod is promised no node
      Given an available reusable reservation "slot" of 4 cpu for pods labelled "app=web" on "reserved"
      When pod "high" with priority 1000 pinned to "reserved" asks for 4 cpu
      Then pod "high" stays pending with "Insufficient cpu"
      And reservation "slot" is untouched

    @id:RSV-SAFETY-2
    Scenario: A reservation with a low priority of its own is no victim either
      Source: docs/faults/koordinator-reserve-pod-victim.md, and
      https://github.com/koordinator-sh/koordinator/pull/920

      Given an available reusable reservation "slot" of 4 cpu for pods labelled "app=web" on "reserved":
        """
        spec: {template: {spec: {priority: 0}}}
        """
      And pod "low" with priority 10 runs on "busy" with 4 cpu
      When pod "high" with priority 1000 asks for 4 cpu
      Then pod "high" is nominated to "busy"
      And pod "low" is preempted
      And pod "high" is bound to "busy"

  Rule: What an eviction frees inside a reservation stays inside it
    Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/preemption.go

    Background:
      Given a node "worker" with 4 cpu and 1000 example.com/widget

    @id:RSV-PREEMPT-3
    Scenario Outline: Where nothing is reserved, a pod evicts one of lower priority
      Given pod "low" with priority 10 runs with <amounts>
      When pod "high" with priority 1000 asks for <amounts>
      Then pod "low" is preempted
      And pod "high" is bound to "worker"

      Examples:
        | name     | amounts                 |
        | cpu      | 4 cpu and 60Gi memory   |
        | extended | 1000 example.com/widget |

    @id:RSV-PREEMPT-4
    Scenario: A stranger gains nothing by evicting an owner, so the owner is spared
      Source: Koordinator issue 1187, https://github.com/koordinator-sh/koordinator/issues/1187

      Given an available reusable reservation "slot" of 4 cpu for pods labelled "app=web"
      And pod "low" labelled "app=web" with priority 10 runs with 4 cpu
      When pod "stranger" with priority 1000 asks for 4 cpu
      Then pod "stranger" stays pending with "Insufficient cpu"
      And pod "low" is untouched

    @id:RSV-PREEMPT-5
    Scenario: A stranger evicts the pod beside a reservation, not the cheaper one inside it
      Given an available reusable reservation "slot" of 2 cpu for pods labelled "app=web"
      And pod "inside" labelled "app=web" with priority 10 runs with 2 cpu
      And pod "beside" with priority 20 runs with 2 cpu
      When pod "stranger" with priority 1000 asks for 2 cpu
      Then pod "beside" is preempted
      And pod "stranger" is bound without a reservation
      And pod "inside" is untouched

    @id:RSV-PREEMPT-6
    Scenario Outline: An owner evicts an owner of lower priority and takes its place
      Given an available <manner> reservation "slot" of 4 cpu for pods labelled "app=web"
      And pod "low" labelled "app=web" with priority 10 runs with 4 cpu
      When pod "high" labelled "app=web" with priority 1000 asks for 4 cpu
      Then pod "low" is preempted
      And pod "high" is bound using reservation "slot"
      And reservation "slot" is used by "high" for 4 cpu

      Examples:
        | name       | manner              |
        | default    | reusable            |
        | restricted | reusable Restricted |

    @id:RSV-PREEMPT-7
    Scenario: The owner of one reservation does not evict the owner of another
      Given an available reusable reservation "web" of 1 cpu for pods labelled "app=web"
      And an available reusable reservation "db" of 3 cpu for pods labelled "app=db"
      And pod "low" labelled "app=db" with priority 10 runs with 3 cpu
      When pod "high" labelled "app=web" with priority 1000 asks for 3 cpu
      Then pod "high" stays pending with "Insufficient cpu"
      And pod "low" is untouched

    @id:RSV-PREEMPT-8
    Scenario: An owner evicts a stranger for the room that its reservation lacks
      Given an available reusable Aligned reservation "slot" of 2 cpu for pods labelled "app=web"
      And pod "low" with priority 10 runs with 2 cpu
      When pod "high" labelled "app=web" with priority 1000 asks for 4 cpu
      Then pod "low" is preempted
      And pod "high" is bound using reservation "slot"

    @id:RSV-PREEMPT-9
    Scenario: A pod that requires a full Restricted reservation evicts only from inside it
      Given an available reusable Restricted reservation "slot" of 2 cpu for pods labelled "app=web"
      And pod "inside" labelled "app=web" with priority 20 runs with 2 cpu
      And pod "beside" with priority 10 runs with 2 cpu
      When pod "high" labelled "app=web" with priority 1000 requiring a reservation asks for 2 cpu
      Then pod "inside" is preempted
      And pod "high" is bound using reservation "slot"
      And pod "beside" is untouched

  Rule: Once a reservation has ended, its owners are ordinary victims
    Source: the Reservation plugin, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

    Background:
      Given a node "worker" with 4 cpu

    @id:RSV-PREEMPT-10
    Scenario: The owner of a Succeeded reservation can be evicted by a stranger
      Given an available allocate-once reservation "slot" of 4 cpu for pods labelled "app=web"
      When pod "low" labelled "app=web" with priority 10 asks for 4 cpu
      Then reservation "slot" becomes Succeeded
      When pod "stranger" with priority 1000 asks for 4 cpu
      Then pod "low" is preempted
      And pod "stranger" is bound without a reservation

    @id:RSV-PREEMPT-11
    Scenario: The owner of a deleted reservation can be evicted by a stranger
      Given an available reusable reservation "slot" of 4 cpu for pods labelled "app=web"
      And pod "low" labelled "app=web" with priority 10 runs with 4 cpu
      And reservation "slot" is deleted
      When pod "stranger" with priority 1000 asks for 4 cpu
      Then pod "low" is preempted
      And pod "stranger" is bound without a reservation

  Rule: Cards are preempted like any other resource
    Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/preemption.go

    Background:
      Given a node "worker"
      And node "worker" has 1 gpu card

    @id:DEV-PREEMPT-1
    Scenario: A pod evicts one of lower priority for its card
      Given pod "low" with priority 10 runs with 1 nvidia.com/gpu
      When pod "high" with priority 1000 asks for 100 koordinator.sh/gpu
      Then pod "low" is preempted
      And pod "high" is given gpu card "0"

    @id:DEV-PREEMPT-2
    Scenario: A stranger does not evict an owner for a reserved card
      Given an available reusable reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "low" labelled "app=ml" with priority 10 runs with 100 koordinator.sh/gpu
      When pod "stranger" with priority 1000 asks for 1 nvidia.com/gpu
      Then pod "stranger" stays pending with "Insufficient gpu devices"
      And pod "low" is untouched

    @id:DEV-PREEMPT-3
    Scenario Outline: An owner evicts an owner for a reserved card
      Given an available <manner> reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "low" labelled "app=ml" with priority 10 runs with 100 koordinator.sh/gpu
      When pod "high" labelled "app=ml" with priority 1000 asks for 100 koordinator.sh/gpu
      Then pod "low" is preempted
      And pod "high" is bound using reservation "slot"
      And pod "high" is on the cards of reservation "slot"

      Examples:
        | name       | manner              |
        | default    | reusable            |
        | restricted | reusable Restricted |
