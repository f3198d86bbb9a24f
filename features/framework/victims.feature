@schedspec
Feature: Which pods preemption takes, and when it does not try
  Source: Pod priority and preemption https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/

  Background:
    Given a node "worker" with 4 cpu

  @id:FW-PREEMPT-11
  Scenario: A pod of equal priority is no victim, even beside a lower one
    Given pod "peer" with priority 10 runs with 3 cpu
    And pod "low" with priority 1 runs with 1 cpu
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "high" stays pending with "preemption: 0/"
    And pod "peer" is untouched

  @id:FW-PREEMPT-12
  Scenario: Preemption does not help a pod that is larger than the node
    Given pod "low" with priority 1 runs with 1 cpu
    When pod "high" with priority 10 asks for 5 cpu
    Then pod "high" stays pending with "Preemption is not helpful for scheduling"
    And pod "low" is untouched

  @id:FW-PREEMPT-13
  Scenario: The rejection says what each node would lack after preemption
    Given a node "other" with 4 cpu
    And pod "top-1" with priority 20 runs on "worker" with 4 cpu
    And pod "top-2" with priority 20 runs on "other" with 3 cpu
    And pod "low" with priority 1 runs on "other" with 1 cpu
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "high" stays pending with "1 Insufficient cpu, 1 No preemption victims found"

  @id:FW-PREEMPT-14
  Scenario: A node is judged by its most important victim
    Given a node "other" with 4 cpu
    And pod "six" with priority 6 runs on "worker" with 2 cpu
    And pod "one" with priority 1 runs on "worker" with 2 cpu
    And pod "five" with priority 5 runs on "other" with 2 cpu
    And pod "four" with priority 4 runs on "other" with 2 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"

  @id:FW-PREEMPT-15
  Scenario: Where the most important victims are equal, the lower sum of priorities wins
    Given a node "other" with 4 cpu
    And pod "five-1" with priority 5 runs on "worker" with 2 cpu
    And pod "four" with priority 4 runs on "worker" with 2 cpu
    And pod "five-2" with priority 5 runs on "other" with 2 cpu
    And pod "one" with priority 1 runs on "other" with 2 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"

  @id:FW-PREEMPT-16
  Scenario: Fewer victims count for more than a lower sum of priorities
    Given a node "other" with 4 cpu
    And pod "five-1" with priority 5 runs on "worker" with 2 cpu
    And pod "one-1" with priority 1 runs on "worker" with 1 cpu
    And pod "one-2" with priority 1 runs on "worker" with 1 cpu
    And pod "five-2" with priority 5 runs on "other" with 2 cpu
    And pod "four" with priority 4 runs on "other" with 2 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"

  @id:FW-PREEMPT-17
  Scenario: Of two equal pods on a node, the one that started later goes
    Given pod "young" with priority 1 runs with 2 cpu
    And pod "old" with priority 1 runs with 2 cpu
    And pod "young" is patched:
      """
      status: {startTime: "2021-01-01T00:00:00Z"}
      """
    And pod "old" is patched:
      """
      status: {startTime: "2020-01-01T00:00:00Z"}
      """
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "young" is preempted
    And pod "old" is untouched

  @id:FW-PREEMPT-18
  Scenario: Of two equal nodes, the one whose victim started later is chosen
    Given a node "other" with 4 cpu
    And pod "old" with priority 1 runs on "worker" with 4 cpu
    And pod "young" with priority 1 runs on "other" with 4 cpu
    And pod "old" is patched:
      """
      status: {startTime: "2020-01-01T00:00:00Z"}
      """
    And pod "young" is patched:
      """
      status: {startTime: "2021-01-01T00:00:00Z"}
      """
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "other"

  @id:FW-PREEMPT-19 @since:1.36
  Scenario: A more important preemptor takes over the nomination
    Given pod "fair" with priority 7 runs with 2 cpu
    And pod "low" with priority 1 runs with 2 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    When pod "middle" with priority 5 asks for 2 cpu
    Then pod "middle" is nominated to "worker"
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is nominated to "worker"
    And pod "middle" has:
      """
      status: {nominatedNodeName: null}
      """
    When pod "low" finishes terminating
    Then pod "high" is bound

  @id:FW-PREEMPT-20
  Scenario: A preemptor takes no further victim while its first is ending
    Given a node "other" with 4 cpu
    And pod "low" with priority 1 runs on "worker" with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    And pod "middle" with priority 5 runs on "other" with 3 cpu
    And pod "small" with priority 5 runs on "other" with 1 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is nominated to "worker"
    When pod "small" is deleted
    Then pod "high" has:
      """
      status: {nominatedNodeName: worker}
      """
    And pod "middle" is untouched

  @id:FW-PREEMPT-21
  Scenario: Anti-affinity already sees a pod that is only nominated
    Given pod "low" with priority 1 runs with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    When pod "high" labelled "app=db" with priority 10 asks for 4 cpu
    Then pod "high" is nominated to "worker"
    When pod "job" asks for nothing:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
      """
    Then pod "job" stays pending with "didn't match pod anti-affinity rules"

  @id:FW-PREEMPT-22 @exclusive
  Scenario: Only the pod whose anti-affinity is in the way goes
    Given pod "bystander" with priority 1 runs with nothing
    And pod "loner" with priority 5 runs with nothing:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
      """
    When pod "high" labelled "app=web" with priority 10 asks for nothing
    Then pod "loner" is preempted
    And pod "high" is bound
    And pod "bystander" is untouched

  @id:FW-BUDGET-3
  Scenario: Within a node, a guarded pod is spared before a more important one
    Given pod "guarded" labelled "app=db" with priority 1 runs with 2 cpu
    And pod "middle" labelled "app=web" with priority 5 runs with 2 cpu
    And these objects:
      """
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
      """
    When pod "high" with priority 10 asks for 2 cpu
    Then pod "middle" is preempted
    And pod "guarded" is untouched

  @id:FW-PREEMPT-23
  Scenario: A nomination that can no longer work is dropped
    Given pod "top" with priority 20 runs with 4 cpu
    And pod "high" with priority 10 asks for 4 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "high" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    When pod "high" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then pod "high" has:
      """
      status: {nominatedNodeName: null}
      """

  @id:FW-METRIC-1 @needs:metrics @exclusive
  Scenario: A preemption is counted once, with its victims
    Given pod "low" with priority 1 runs with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    And the metrics are noted
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is nominated to "worker"
    And metric "scheduler_preemption_victims_count" has grown by 1
    And metric "scheduler_preemption_victims_sum" has grown by 1

  @id:FW-PREEMPT-24
  Scenario: A nomination holds preemption back only while a victim is ending
    Given pod "low" with priority 1 runs with 4 cpu
    And pod "high" with priority 10 asks for 4 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "high" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    When pod "high" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then pod "low" is preempted

  @id:FW-PREEMPT-25
  Scenario: A node with no victim does not end the search for one
    Given a node "other" with 4 cpu
    And a node "small" with 1 cpu
    And a node "last" with 4 cpu
    And pod "top-1" with priority 20 runs on "worker" with 4 cpu
    And pod "middle" with priority 5 runs on "other" with 4 cpu
    And pod "low" with priority 1 runs on "last" with 4 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "last"

  @id:FW-PREEMPT-26
  Scenario Outline: More victims do less harm only at the lowest of priorities
    Given a node "other" with 4 cpu
    And pod "a" runs on "worker" with 2 cpu
    And pod "b" runs on "worker" with 2 cpu
    And pod "c" runs on "other" with 2 cpu
    And pod "d" with priority <priority> runs on "other" with 1 cpu
    And pod "e" with priority <priority> runs on "other" with 1 cpu
    When pod "high" with priority 10 asks for 4 cpu
    Then pod "high" is bound to "<node>"

    Examples:
      | priority    | node   |
      | -900000000  | worker |
      | -1200000000 | other  |

  @id:FW-PREEMPT-27
  Scenario: A preemptor keeps its nomination, and looks no further, while a lower pod there is being preempted
    Given a node "other" with 4 cpu
    And pod "cheap" with priority 1 runs on "other" with 4 cpu
    And pod "ending" with priority 5 runs on "worker" with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    And pod "ending" is deleted
    And pod "ending" is patched:
      """
      status: {conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}]}
      """
    And pod "high" with priority 10 asks for 4 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "high" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    When pod "high" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then pod "high" is rejected with "not eligible due to a terminating pod on the nominated node"
    And pod "cheap" is untouched
    And pod "high" has:
      """
      status: {nominatedNodeName: worker}
      """

  @id:FW-PREEMPT-28
  Scenario Outline: A preemptor does not wait for a victim that it does not outrank
    Given a node "other" with 4 cpu
    And pod "cheap" with priority 1 runs on "other" with 4 cpu
    And pod "ending" with priority <priority> runs on "worker" with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    And pod "ending" is deleted
    And pod "ending" is patched:
      """
      status: {conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}]}
      """
    And pod "high" with priority 10 asks for 4 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "high" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    When pod "high" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then pod "cheap" is preempted

    Examples:
      | priority |
      | 10       |
      | 20       |

  @id:FW-PREEMPT-29
  Scenario: A preemptor leaves alone the nominations of pods that it does not outrank
    Given pod "low" with priority 1 runs with 4 cpu
    And pod "peer" with priority 5 asks for 1 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "top" with priority 10 asks for 1 cpu:
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And pod "peer" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    And pod "top" is patched:
      """
      status: {nominatedNodeName: worker}
      """
    When pod "middle" with priority 5 asks for 2 cpu
    Then pod "low" is preempted
    And pod "middle" is bound
    And pod "peer" is untouched
    And pod "top" is untouched

  @id:FW-PREEMPT-30
  Scenario: A victim on one node does not clear its domain for another node
    Given node "worker" becomes labelled "zone=east"
    And a node "other" with 4 cpu labelled "zone=east"
    And pod "db" labelled "app=db" with priority 5 runs on "worker" with 4 cpu
    And pod "low" with priority 1 runs on "other" with 4 cpu
    When pod "high" with priority 10 asks for 4 cpu:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
      """
    Then pod "high" is bound to "worker"
    And pod "low" is untouched

  @id:FW-PREEMPT-31
  Scenario: A nominated pod's anti-affinity already binds a pod that has required terms too
    Given pod "low" with priority 1 runs with 4 cpu:
      """
      spec: {terminationGracePeriodSeconds: 300}
      """
    When pod "high" with priority 10 asks for 4 cpu:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: batch}}}
      """
    Then pod "high" is nominated to "worker"
    When pod "job" labelled "app=batch" asks for nothing:
      """
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: batch}}}
      """
    Then pod "job" stays pending with "didn't satisfy existing pods anti-affinity rules"
