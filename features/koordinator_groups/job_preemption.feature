@schedspec @needs:koordinator
Feature: Preemption under Koordinator's Helm chart
  The chart has Coscheduling preempt in DefaultPreemption's place, for every pod and Reservation.
  Source: https://github.com/koordinator-sh/koordinator/tree/v1.8.0/pkg/scheduler/plugins/coscheduling/core/preemption.go

  Background:
    Given a node "a" with 8 cpu

  Rule: A pod can opt out of being preempted

    @id:KGANG-PREEMPT-1
    Scenario Outline: A protected pod is spared
      Given pod "low" with priority 10 labelled "<label>" runs with 8 cpu
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "high" stays pending with "no potential victims"
      And pod "low" is untouched

      Examples:
        | name | label |
        | disabled | scheduling.koordinator.sh/disable-preemptible=true |
        | quota | quota.scheduling.koordinator.sh/preemptible=false |

    @id:KGANG-PREEMPT-2
    Scenario: A higher pod goes in the place of a protected lower one
      Given pod "lowest" with priority 10 labelled "scheduling.koordinator.sh/disable-preemptible=true" runs with 4 cpu
      And pod "low" with priority 20 runs with 4 cpu
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "low" is preempted
      And pod "high" is bound

  Rule: The lowest priorities go first

    @id:KGANG-PREEMPT-3
    Scenario: On a node, the higher pod is spared
      Given pod "low" with priority 20 runs with 4 cpu
      And pod "lowest" with priority 10 runs with 4 cpu
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "lowest" is preempted
      And pod "high" is bound
      And pod "low" is untouched

    @id:KGANG-PREEMPT-4
    Scenario: The node with the lower victim is chosen
      Given a node "b" with 8 cpu
      And pod "low" with priority 20 runs on "a" with 8 cpu
      And pod "lowest" with priority 10 runs on "b" with 8 cpu
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "lowest" is preempted
      And pod "high" is bound to "b"

    @id:KGANG-DETAIL-3
    Scenario: Of equal nodes and equal victims, names decide
      Given a node "b" with 8 cpu
      And pod "other" with priority 10 runs on "b" with 8 cpu
      And pod "y" with priority 10 runs on "a" with 4 cpu
      And pod "x" with priority 10 runs on "a" with 4 cpu
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "y" is preempted
      And pod "high" is bound to "a"

    @id:KGANG-DETAIL-4
    Scenario: A victim's own gang is left in pieces
      When gang "job" of 2 with priority 10 asks for 4 cpu
      Then gang "job" is bound
      When pod "high" with priority 100 asks for 4 cpu
      Then pod "job-1" is preempted
      And pod "high" is bound
      And pod "job-0" is untouched

  Rule: A gang preempts as one

    @id:KGANG-PREEMPT-5
    Scenario: A gang evicts pods on two nodes
      Given a node "b" with 8 cpu
      And pod "low-a" with priority 10 runs on "a" with 6 cpu
      And pod "low-b" with priority 10 runs on "b" with 6 cpu
      When gang "job" of 2 with priority 100 asks for 6 cpu
      Then pod "low-a" is preempted
      And pod "low-b" is preempted
      And gang "job" is bound

    @id:KGANG-PREEMPT-6
    Scenario: A gang evicts only for the member that lacks room
      Given pod "low" with priority 20 runs with 2 cpu
      And pod "lowest" with priority 10 runs with 3 cpu
      When gang "job" of 2 with priority 100 asks for 3 cpu
      Then pod "lowest" is preempted
      And gang "job" is bound
      And pod "low" is untouched

    @id:KGANG-PREEMPT-9
    Scenario: A gang evicts only for as many members as it needs
      Given pod "low" with priority 20 runs with 4 cpu
      And pod "lowest" with priority 10 runs with 4 cpu
      And a gang "job" of at least 2
      When gang "job" of 2 with priority 100 asks for 2 cpu
      Then pod "lowest" is preempted
      And gang "job" is bound
      And pod "low" is untouched

    @id:KGANG-PREEMPT-10
    Scenario: A gang whose search for victims fails leaves them counted on their node
      Given pod "low" with priority 10 runs with 6 cpu
      And pod "peer" with priority 100 runs with 2 cpu
      When gang "job" of 2 with priority 100 asks for 7 cpu
      Then gang "job" stays pending
      When pod "later" asks for 1 cpu
      Then pod "later" stays pending with "Insufficient cpu"

    @id:KGANG-SAFETY-7
    Scenario: A gang with a member that fits nowhere evicts nobody
      Source: docs/faults/koordinator-evicts-for-no-gang.md

      Given pod "low" with priority 10 runs with 6 cpu
      And a gang "job" of at least 2
      When pod "worker" with priority 100 in gang "job" asks for 4 cpu
      And pod "leader" with priority 100 in gang "job" asks for 9 cpu
      Then gang "job" stays pending
      And pod "low" is untouched

    @id:KGANG-SAFETY-5
    Scenario: A gang whose members fit only one at a time evicts nobody
      Source: docs/faults/koordinator-evicts-for-no-gang.md

      Given pod "low" with priority 10 runs with 6 cpu
      When gang "job" of 2 with priority 100 asks for 6 cpu
      Then pod "job-0" is rejected with "available"
      And pod "low" is untouched

    @id:KGANG-SAFETY-6 @exclusive @needs:scheduler-config
    Scenario: With DefaultPreemption in Coscheduling's place, a gang is still bound whole
      These are the chart's plugins for gangs with scheduler.enableJobPreemption=false.
      Source: docs/faults/koordinator-half-after-preemption.md

      Given the scheduler is configured:
        """
        profiles:
          - plugins:
              preEnqueue: {enabled: [{name: Coscheduling}]}
              preFilter: {enabled: [{name: Coscheduling}, {name: Reservation}]}
              postFilter: {disabled: [{name: "*"}], enabled: [{name: Coscheduling}, {name: DefaultPreemption}]}
              reserve: {enabled: [{name: Reservation}, {name: Coscheduling}]}
              permit: {enabled: [{name: Coscheduling}]}
              postBind: {enabled: [{name: Coscheduling}]}
        """
      And a node "b" with 8 cpu
      And pod "low-a" with priority 10 runs on "a" with 6 cpu
      And pod "low-b" with priority 10 runs on "b" with 6 cpu
      When gang "job" of 2 with priority 100 asks for 6 cpu
      Then gang "job" is bound

  Rule: A reservation preempts, with the highest priority unless it has its own

    @id:KGANG-PREEMPT-7
    Scenario: A reservation evicts a pod of high priority
      Given pod "high" with priority 1000000 runs with 8 cpu
      When a reservation "slot" of 4 cpu for pods labelled "app=web" is added:
        """
        spec: {template: {spec: {preemptionPolicy: PreemptLowerPriority}}}
        """
      Then pod "high" is preempted
      And reservation "slot" becomes Available

    @id:KGANG-PREEMPT-8
    Scenario Outline: A reservation that may not preempt stays pending
      Given pod "p" with priority 100 runs with 8 cpu
      When a reservation "slot" of 4 cpu for pods labelled "app=web" is added:
        """
        spec: {template: {spec: {<spec>}}}
        """
      Then reservation "slot" stays pending with "Insufficient cpu"
      And pod "p" is untouched

      Examples:
        | name | spec |
        | never | preemptionPolicy: Never |
        | lower | preemptionPolicy: PreemptLowerPriority, priority: 10 |
