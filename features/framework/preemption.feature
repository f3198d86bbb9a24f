@schedspec
Feature: Priority and preemption
  Source: Pod priority and preemption https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/

  Background:
    Given a node "worker" with 4 cpu

  @id:FW-PREEMPT-1
  Scenario: A pod of higher priority takes the place of a lower one
    Given pod "low" with priority 1 runs with 4 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "low" is preempted
    And pod "high" is bound to "worker"

  @id:FW-PREEMPT-2
  Scenario: A pod of equal priority is no victim
    Given pod "first" with priority 10 runs with 4 cpu
    When pod "second" with priority 10 asks for 4 cpu
    Then pod "second" stays pending with "No preemption victims found"
    And pod "first" is untouched

  @id:FW-PREEMPT-3
  Scenario: Only as many pods go as are needed, the lowest first
    Given pod "middle" with priority 5 runs with 2 cpu
    And pod "low" with priority 1 runs with 2 cpu
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "low" is preempted
    And pod "high" is bound
    And pod "middle" is untouched

  @id:FW-PREEMPT-4
  Scenario: Nobody goes if the pod would still not fit
    Given pod "top" with priority 20 runs with 2 cpu
    And pod "low" with priority 1 runs with 2 cpu
    When pod "high" with priority 10 asks for 3 cpu
    Then pod "high" stays pending with "Insufficient cpu"
    And pod "low" is untouched

  @id:FW-PREEMPT-5
  Scenario: The node whose victims have the lower priority is chosen
    Given a node "other" with 4 cpu
    And pod "middle" with priority 5 runs on "worker" with 4 cpu
    And pod "low-1" with priority 1 runs on "other" with 2 cpu
    And pod "low-2" with priority 1 runs on "other" with 2 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"
    And pod "middle" is untouched

  @id:FW-PREEMPT-6
  Scenario: Among equal victims, the node with fewer is chosen
    Given a node "other" with 4 cpu
    And pod "low-1" with priority 1 runs on "worker" with 2 cpu
    And pod "low-2" with priority 1 runs on "worker" with 2 cpu
    And pod "low-3" with priority 1 runs on "other" with 4 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"

  @id:FW-PREEMPT-7
  Scenario: A class that never preempts waits its turn
    Given these objects:
      """
      apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: polite}
      value: 10
      preemptionPolicy: Never
      """
    And pod "low" with priority 1 runs with 4 cpu
    When pod "high" asks for 4 cpu:
      """
      spec: {priorityClassName: polite}
      """
    Then pod "high" stays pending with "preemptionPolicy=Never"
    And pod "low" is untouched

  @id:FW-PREEMPT-8
  Scenario: A preemptor waits for its victim to end, and keeps its place meanwhile
    Given pod "low" with priority 1 runs with 2 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "low" is preempted
    And pod "high" is nominated to "worker"
    When pod "sneak" asks for 2 cpu
    Then pod "sneak" stays pending with "Insufficient cpu"
    When pod "low" finishes terminating
    Then pod "high" is bound

  @id:FW-PREEMPT-9
  Scenario: A host port can be won by preemption
    Given pod "low" with priority 1 with host port 8080 runs with nothing
    When pod "high" with priority 10 with host port 8080 asks for nothing
    Then pod "low" is preempted
    And pod "high" is bound

  @id:FW-PREEMPT-10
  Scenario: A pod that anti-affinity rules out can be preempted
    Given pod "low" labelled "app=batch" with priority 1 runs with nothing
    When pod "high" with priority 10 asks for nothing:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: batch}}}
      """
    Then pod "low" is preempted
    And pod "high" is bound

  Rule: A disruption budget is kept where another choice exists

    Background:
      Given pod "guarded" labelled "app=db" with priority 1 runs on "worker" with 4 cpu
      And these objects:
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: db}
        spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
        """

    @id:FW-BUDGET-1
    Scenario: An unguarded pod goes first, even one of higher priority
      Given a node "other" with 4 cpu
      And pod "middle" with priority 5 runs on "other" with 4 cpu
      When pod "high" with priority 10 asks for 4 cpu
      Then pod "middle" is preempted
      And pod "guarded" is untouched

    @id:FW-BUDGET-2
    Scenario: With no other choice the budget is broken
      When pod "high" with priority 10 asks for 4 cpu
      Then pod "guarded" is preempted
