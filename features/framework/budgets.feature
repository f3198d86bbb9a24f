@schedspec
Feature: Disruption budgets that still allow an eviction
  Source: Pod priority and preemption https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/

  Background:
    Given a node "worker" with 4 cpu
    And a node "other" with 4 cpu
    And pod "db-1" labelled "app=db" with priority 1 runs on "worker" with 2 cpu
    And pod "db-2" labelled "app=db" with priority 2 runs on "worker" with 2 cpu
    And pod "middle" with priority 5 runs on "other" with 4 cpu
    And pod "db-1" is patched:
      """
      status: {conditions: [{type: Ready, status: "True"}]}
      """
    And pod "db-2" is patched:
      """
      status: {conditions: [{type: Ready, status: "True"}]}
      """

  @id:FW-BUDGET-4
  Scenario Outline: A budget guards only the victims beyond those that it allows
    Given these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: <keep>, selector: {matchLabels: {app: db}}}
      """
    Then disruption budget "db" has:
      """
      status: {currentHealthy: 2, disruptionsAllowed: <allowed>}
      """
    When pod "high" with priority 10 asks for <cpu> cpu
    Then pod "high" is bound to "<node>"

    Examples:
      | name       | keep | allowed | cpu | node   |
      | two-of-two | 0    | 2       | 4   | worker |
      | two-of-one | 1    | 1       | 4   | other  |
      | one-of-one | 1    | 1       | 2   | worker |
      | one-of-nil | 2    | 0       | 2   | other  |

  @id:FW-BUDGET-5
  Scenario: A budget's allowance goes to the more important pod, so the other is spared
    Given these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
      """
    Then disruption budget "db" has:
      """
      status: {currentHealthy: 2, disruptionsAllowed: 1}
      """
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "db-2" is preempted
    And pod "db-1" is untouched

  @id:FW-BUDGET-6
  Scenario: Of two budgets that cover a pod, the stricter counts
    Given these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: lax}
      spec: {minAvailable: 0, selector: {matchLabels: {app: db}}}
      """
    And these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: strict}
      spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}
      """
    Then disruption budget "lax" has:
      """
      status: {currentHealthy: 2, disruptionsAllowed: 2}
      """
    And disruption budget "strict" has:
      """
      status: {currentHealthy: 2, disruptionsAllowed: 0}
      """
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "middle" is preempted

  @id:FW-BUDGET-7
  Scenario: Where every node breaks a budget, the one with fewer guarded victims is chosen
    Given pod "middle" is patched:
      """
      metadata: {labels: {app: db}}
      """
    And these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}
      """
    Then disruption budget "db" has:
      """
      status: {currentHealthy: 2, disruptionsAllowed: 0}
      """
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "middle" is preempted

  @id:FW-BUDGET-8
  Scenario: A budget follows its spec, and the health of its pods
    Given pod "db-3" labelled "app=db" asks for 9 cpu
    And these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
      """
    Then disruption budget "db" has:
      """
      status: {expectedPods: 3, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
      """
    When disruption budget "db" is patched:
      """
      spec: {minAvailable: 2}
      """
    Then disruption budget "db" has:
      """
      status: {desiredHealthy: 2, disruptionsAllowed: 0}
      """
    When pod "db-1" is patched:
      """
      status: {conditions: [{type: Ready, status: "False"}]}
      """
    Then disruption budget "db" has:
      """
      status: {currentHealthy: 1, disruptionsAllowed: 0}
      """

  @id:FW-BUDGET-9
  Scenario: A deleted budget guards nobody
    Given these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}
      """
    When disruption budget "db" is deleted
    And pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "worker"
