@schedspec @needs:gangs @needs:pod-groups @words:kube-scheduler
Feature: Kubernetes' own PodGroups
  Source: KEP-4671 https://kep.k8s.io/4671

  Background:
    Given a node "a" with 8 cpu

  @id:GANG-API-1
  Scenario: Members wait for their PodGroup
    When pods "p, q" in gang "g" each ask for 1 cpu
    Then gang "g" stays pending
    When a gang "g" of at least 2
    Then gang "g" is bound

  @id:GANG-API-2
  Scenario: The group's condition says that it was refused, and then that it was scheduled
    Given pod "old" runs with 4 cpu
    When gang "g" of 2 asks for 4 cpu
    Then pod group "g" has:
      """
      status: {conditions: [{type: PodGroupInitiallyScheduled, status: "False", reason: Unschedulable}]}
      """
    When pod "old" is deleted
    Then pod group "g" has:
      """
      status: {conditions: [{type: PodGroupInitiallyScheduled, status: "True"}]}
      """

  @id:GANG-API-3
  Scenario: A lower minCount lets a refused gang in
    When gang "g" of 3 asks for 4 cpu
    Then gang "g" stays pending
    When pod group "g" is patched:
      """
      spec: {schedulingPolicy: {gang: {minCount: 2}}}
      """
    Then gang "g" has 2 members bound

  @id:GANG-API-4
  Scenario: A higher minCount leaves running members alone, and holds new ones
    Given gang "g" of 2 asks for 1 cpu
    Then gang "g" is bound
    When pod group "g" is patched:
      """
      spec: {schedulingPolicy: {gang: {minCount: 4}}}
      """
    And pod "third" in gang "g" asks for 1 cpu
    Then pod "third" is held
    And pod "g-0" is untouched

  @id:GANG-API-5
  Scenario: Under the basic policy, those that fit are bound
    Given a gang "g" of at least 3:
      """
      spec: {schedulingPolicy: {gang: null, basic: {}}}
      """
    When gang "g" of 3 asks for 4 cpu
    Then gang "g" has 2 members bound

  @id:GANG-API-6
  Scenario: A PodGroup may come from a Workload's template
    Given these objects:
      """
      apiVersion: scheduling.k8s.io/v1beta1
      kind: Workload
      metadata: {name: train}
      spec: {podGroupTemplates: [{name: workers, schedulingPolicy: {gang: {minCount: 3}}}]}
      """
    And a gang "g" of at least 3:
      """
      spec: {workloadRef: {workloadName: train, templateName: workers}}
      """
    When gang "g" of 3 asks for 2 cpu
    Then gang "g" is bound

  @id:GANG-API-7
  Scenario: Members must have the priority of their group
    Given a gang "g" of at least 2
    When gang "g" of 2 with priority 10 asks for 1 cpu
    Then gang "g" stays pending with "same priority"

  @id:GANG-API-8
  Scenario: A deleted PodGroup stays until its last pod has gone
    Given gang "g" of 1 asks for 1 cpu
    Then gang "g" is bound
    When pod group "g" is deleted
    Then pod group "g" has:
      """
      metadata: {deletionTimestamp: <any>}
      """
    When pod "g-0" is deleted
    Then pod group "g" is gone

  @id:GANG-API-14
  Scenario: A deleted PodGroup keeps the finalizers of others
    Given a gang "g" of at least 1:
      """
      metadata: {finalizers: [example.com/keep]}
      """
    And gang "g" of 1 asks for 1 cpu
    Then gang "g" is bound
    When pod group "g" is deleted
    And pod "g-0" is deleted
    Then pod group "g" has:
      """
      metadata: {finalizers: [example.com/keep]}
      """

  @id:GANG-API-9
  Scenario: A minCount of zero is refused
    Then the API server refuses this with "minCount":
      """
      apiVersion: scheduling.k8s.io/v1beta1
      kind: PodGroup
      metadata: {name: g}
      spec: {schedulingPolicy: {gang: {minCount: 0}}}
      """

  @id:GANG-API-10
  Scenario: A group with two policies is refused
    Then the API server refuses this with "schedulingPolicy":
      """
      apiVersion: scheduling.k8s.io/v1beta1
      kind: PodGroup
      metadata: {name: g}
      spec: {schedulingPolicy: {basic: {}, gang: {minCount: 2}}}
      """

  @id:GANG-API-11
  Scenario: Replacements must together bring the gang back to its minimum
    Given gang "g" of 3 asks for 2 cpu
    Then gang "g" is bound
    When pod "g-1" is deleted
    And pod "g-2" is deleted
    And pods "p, q" in gang "g" each ask for 4 cpu
    Then pod "q" is rejected with "Insufficient cpu"
    And gang "g" has 1 member bound

  Rule: The search is greedy: members go in order of age, and none is moved for a later one

    @id:GANG-GREEDY-1 @needs:dra @needs:prioritized-list
    Scenario: The first member's first alternative leaves nothing for the second
      Given node "a" has 2 devices
      And a device class "gpu" for driver "gpu.example.com"
      And a claim template "flexible" requests:
        | name    | class | count |
        | gpu/two | gpu   | 2     |
        | gpu/one | gpu   | 1     |
      When gang "g" of 2 asks for a claim from "flexible"
      Then gang "g" stays pending with "cannot allocate all claims"

    @id:GANG-GREEDY-2 @needs:dra
    Scenario: The first member takes a shared claim to a node that is too small for the second
      Given a node "b" with 16 cpu, tainted "busy:PreferNoSchedule"
      And node "a" has 1 device
      And node "b" has 1 device
      And a device class "gpu" for driver "gpu.example.com"
      And a claim "shared" for 1 "gpu" device
      When gang "g" of 2 asks for 5 cpu and claim "shared"
      Then gang "g" stays pending with "Insufficient cpu"

    @id:GANG-GREEDY-3
    Scenario: The round stops once the minimum is out of reach
      When gang "g" of 4 asks for 5 cpu
      Then gang "g" stays pending with "minCount (4) cannot be satisfied: 1 scheduled, 2 remaining"

    @id:GANG-GREEDY-4 @needs:dra @needs:binding-conditions
    Scenario: A member whose device must be attached waits alone
      Given node "a" has devices:
        | name | binding conditions | failure conditions |
        | d0   | Attached           | AttachFailed       |
      And a device class "gpu" for driver "gpu.example.com"
      And a claim "c" for 1 "gpu" device
      And a gang "g" of at least 2
      When pod "slow" in gang "g" asks for claim "c"
      And pod "quick" in gang "g" asks for 1 cpu
      Then pod "quick" is bound
      And pod "slow" waits to bind

    @id:GANG-GREEDY-5 @needs:volumes
    Scenario: A shared volume that is yet to be made ties the gang to the first member's node
      Given a node "b" with 8 cpu
      And a storage class "shared" that waits for a pod
      And a volume claim "data" for "10Gi" in class "shared" with access "ReadWriteMany"
      When gang "g" of 2 asks for 5 cpu and volume claim "data"
      Then gang "g" stays pending

  @id:GANG-API-12
  Scenario: Members must agree on their preemption policy
    Given these objects:
      """
      {kind: PriorityClass, metadata: {name: patient}, value: 0, preemptionPolicy: Never}
      """
    And a gang "g" of at least 2
    When pod "eager" in gang "g" asks for 1 cpu
    And pod "patient" in gang "g" asks for 1 cpu:
      """
      spec: {priorityClassName: patient}
      """
    Then gang "g" stays pending with "same preemption policy"

  @id:GANG-API-13
  Scenario: A member behind a scheduling gate holds the others back until the gate goes
    Given a gang "g" of at least 2
    When pod "gated" in gang "g" asks for 1 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "free" in gang "g" asks for 1 cpu
    Then gang "g" stays pending
    When pod "gated" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then gang "g" is bound
