@schedspec @needs:koordinator
Feature: Cpus that a pod has to itself
  Source: https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/numa_aware.go, and
  https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/nodenumaresource/plugin.go

  Background:
    Given a node "worker" with 8 cpu
    And node "worker" has 2 NUMA zones of 4 cpu

  @id:NUMA-CPUSET-1
  Scenario Outline: Only LSR and LSE pods of prod priority get a cpuset
    When pod "a" labelled "koordinator.sh/qosClass=<class>" with priority <priority> asks for 2 cpu
    Then pod "a" has <cpus> cpus of its own

    Examples:
      | class | priority | cpus |
      | LSR   | 9500     | 2    |
      | LSE   | 9500     | 2    |
      | LS    | 9500     | 0    |
      | LSR   | 7500     | 0    |

  @id:NUMA-CPUSET-2
  Scenario Outline: The bind policy decides whether cores are filled
    When pod "a" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=<policy>" asks for 2 cpu
    Then pod "a" has 2 cpus of its own on <cores> cores

    Examples:
      | policy        | cores |
      | FullPCPUs     | 1     |
      | SpreadByPCPUs | 2     |

  @id:NUMA-CPUSET-3
  Scenario: A cpuset is made of whole cpus
    When pod "a" labelled "koordinator.sh/qosClass=LSR" asks for 1500m cpu
    Then pod "a" stays pending with "the requested CPUs must be integer"

  @id:NUMA-CPUSET-4
  Scenario: A node that lists no cpus gives no cpuset
    Given a node "plain"
    When pod "a" labelled "koordinator.sh/qosClass=LSR" pinned to "plain" asks for 2 cpu
    Then pod "a" stays pending with "invalid CPU Topology"

  @id:NUMA-CPUSET-5
  Scenario: A required policy is refused where a preferred one gives way
    Given pod "spread" labelled "koordinator.sh/qosClass=LSR" with the resource spec "requiredCPUBindPolicy=SpreadByPCPUs" runs with 4 cpu
    When pod "required" labelled "koordinator.sh/qosClass=LSR" with the resource spec "requiredCPUBindPolicy=FullPCPUs" asks for 2 cpu
    Then pod "required" stays pending with "not enough cpus"
    When pod "preferred" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=FullPCPUs" asks for 2 cpu
    Then pod "preferred" has 2 cpus of its own on 2 cores

  @id:NUMA-CPUSET-6
  Scenario: A node with FullPCPUsOnly gives whole cores to every pod
    Given node "worker" becomes labelled "node.koordinator.sh/cpu-bind-policy=FullPCPUsOnly"
    When pod "odd" asks for 3 cpu
    Then pod "odd" stays pending with "not multiple cpus per core"
    When pod "even" asks for 4 cpu
    Then pod "even" has 4 cpus of its own on 2 cores

  @id:NUMA-CPUSET-7
  Scenario: A pod cannot require another bind policy than its node's
    Given node "worker" becomes labelled "node.koordinator.sh/cpu-bind-policy=FullPCPUsOnly"
    When pod "a" labelled "koordinator.sh/qosClass=LSR" with the resource spec "requiredCPUBindPolicy=SpreadByPCPUs" asks for 2 cpu
    Then pod "a" stays pending with "cpu bind policy conflicts"

  @id:NUMA-CPUSET-8
  Scenario Outline: Cpus that the node keeps are in no cpuset
    Given topology "worker" is patched
      """
      metadata:
        annotations: {<annotation>: '<value>'}
      """
    When pod "a" labelled "koordinator.sh/qosClass=LSR" asks for 6 cpu
    Then pod "a" has 6 cpus of its own among "2-7"
    When pod "b" labelled "koordinator.sh/qosClass=LSR" asks for 1 cpu
    Then pod "b" stays pending with "not enough cpus"

    Examples:
      | annotation                                | value                                                     |
      | kubelet.koordinator.sh/cpu-manager-policy | {"reservedCPUs": "0-1"}                                   |
      | node.koordinator.sh/reservation           | {"reservedCPUs": "0-1"}                                   |
      | node.koordinator.sh/system-qos-resource   | {"cpuset": "0-1"}                                         |
      | node.koordinator.sh/pod-cpu-allocs        | [{"uid": "1", "cpuset": "0-1", "managedByKubelet": true}] |

  @id:NUMA-CPUSET-9
  Scenario: Under a NUMA policy the cpuset is in the pod's zone
    Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"
    And pod "shared" runs with 3 cpu
    When pod "a" labelled "koordinator.sh/qosClass=LSR" asks for 2 cpu
    Then pod "a" is in NUMA zone "1"
    And pod "a" has 2 cpus of its own among "4-7"

  @id:NUMA-CPUSET-10
  Scenario: On a node with amplified cpu, a cpuset costs its amplified size
    Given node "worker" is patched
      """
      metadata:
        annotations: {node.koordinator.sh/resource-amplification-ratio: '{"cpu": 2}'}
      status:
        capacity: {cpu: "16"}
        allocatable: {cpu: "16"}
      """
    And pod "pinned" labelled "koordinator.sh/qosClass=LSR" runs with 6 cpu
    When pod "large" asks for 5 cpu
    Then pod "large" stays pending with "Insufficient amplified cpu"
    When pod "small" asks for 4 cpu
    Then pod "small" is bound

  @id:NUMA-CPUSET-11
  Scenario Outline: Mid, batch and free priorities each cover a thousand values
    When pod "a" labelled "koordinator.sh/qosClass=LSR" with priority <first> asks for 1 cpu
    And pod "b" labelled "koordinator.sh/qosClass=LSR" with priority <last> asks for 1 cpu
    And pod "below" labelled "koordinator.sh/qosClass=LSR" with priority <below> asks for 1 cpu
    And pod "above" labelled "koordinator.sh/qosClass=LSR" with priority <above> asks for 1 cpu
    Then pod "a" has 0 cpus of its own
    And pod "b" has 0 cpus of its own
    And pod "below" has 1 cpu of its own
    And pod "above" has 1 cpu of its own

    Examples:
      | name  | below | first | last | above |
      | mid   | 6999  | 7000  | 7999 | 8000  |
      | batch | 4999  | 5000  | 5999 | 6000  |
      | free  | 2999  | 3000  | 3999 | 4000  |

  @id:NUMA-CPUSET-12
  Scenario Outline: The priority class label counts before the priority
    When pod "a" labelled "koordinator.sh/qosClass=LSR, koordinator.sh/priority-class=<class>" with priority <priority> asks for 2 cpu
    Then pod "a" has <cpus> cpus of its own

    Examples:
      | class      | priority | cpus |
      | koord-prod | 7500     | 2    |
      | koord-mid  | 9500     | 0    |

  @id:NUMA-CPUSET-13
  Scenario: A node with a bind policy takes no part of a cpu
    Given node "worker" becomes labelled "node.koordinator.sh/cpu-bind-policy=SpreadByPCPUs"
    When pod "a" asks for 1500m cpu
    Then pod "a" stays pending with "the requested CPUs must be integer"

  @id:NUMA-CPUSET-14
  Scenario Outline: The node's strategy decides which zone a cpuset comes from
    Given node "worker" becomes labelled "node.koordinator.sh/numa-allocate-strategy=<strategy>"
    And pod "first" labelled "koordinator.sh/qosClass=LSR" runs with 2 cpu
    When pod "second" labelled "koordinator.sh/qosClass=LSR" asks for 2 cpu
    Then pod "first" has 2 cpus of its own among "0-3"
    And pod "second" has 2 cpus of its own among "<cpus>"

    Examples:
      | strategy       | cpus |
      | MostAllocated  | 0-3  |
      | LeastAllocated | 4-7  |

  @id:NUMA-CPUSET-15
  Scenario Outline: A cpuset that is larger than a socket takes one whole, and whole cores of the next
    When pod "a" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=<policy>" asks for <cpus> cpu
    Then pod "a" has <cpus> cpus of its own on <cores> cores among "<among>"

    Examples:
      | name   | policy        | cpus | cores | among         |
      | full   | FullPCPUs     | 6    | 3     | 0-5           |
      | odd    | FullPCPUs     | 5    | 3     | 0-4           |
      | spread | SpreadByPCPUs | 5    | 4     | 0-2,4,6       |

  @id:NUMA-CPUSET-16
  Scenario: A garbled resource spec is an error
    When pod "a" labelled "koordinator.sh/qosClass=LSR" asks for 2 cpu:
      """
      metadata: {annotations: {scheduling.koordinator.sh/resource-spec: "{"}}
      """
    Then pod "a" stays pending with "PreFilter"

  @id:NUMA-CPUSET-17
  Scenario: Amplified cpu is counted in the cpuset's own zone
    Given node "worker" is patched
      """
      metadata:
        labels: {node.koordinator.sh/numa-topology-policy: SingleNUMANode}
        annotations: {node.koordinator.sh/resource-amplification-ratio: '{"cpu": 2}'}
      status:
        capacity: {cpu: "16"}
        allocatable: {cpu: "16"}
      """
    And pod "pinned" labelled "koordinator.sh/qosClass=LSR" runs with 2 cpu
    When pod "whole" asks for 8 cpu
    Then pod "whole" is in NUMA zone "1"
    When pod "over" asks for 4001m cpu
    Then pod "over" stays pending
    When pod "rest" asks for 4 cpu
    Then pod "rest" is in NUMA zone "0"

  @id:NUMA-CPUSET-18
  Scenario: A garbled ratio keeps pods that ask for cpu off the node
    Given node "worker" is patched
      """
      metadata:
        annotations: {node.koordinator.sh/resource-amplification-ratio: '{'}
      """
    When pod "cpu" asks for 1 cpu
    Then pod "cpu" stays pending with "amplification ratio"
    When pod "memory" asks for 1Gi memory
    Then pod "memory" is bound

  @id:NUMA-CPUSET-19
  Scenario: Cpus of a pod that the kubelet does not manage are free
    Given topology "worker" is patched
      """
      metadata:
        annotations: {node.koordinator.sh/pod-cpu-allocs: '[{"uid": "1", "cpuset": "0-1"}]'}
      """
    When pod "a" labelled "koordinator.sh/qosClass=LSR" asks for 8 cpu
    Then pod "a" has 8 cpus of its own

  @id:NUMA-CPUSET-20
  Scenario: Whole cores are preferred to the free halves of others
    Given pod "halves" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=SpreadByPCPUs" runs with 2 cpu
    When pod "whole" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=FullPCPUs" asks for 2 cpu
    And pod "rest" labelled "koordinator.sh/qosClass=LSR" with the resource spec "preferredCPUBindPolicy=FullPCPUs" asks for 2 cpu
    Then pod "whole" has 2 cpus of its own on 1 core among "4-7"
    And pod "rest" has 2 cpus of its own on 1 core among "4-7"

  @id:NUMA-CPUSET-21
  Scenario: A cpuset that spans sockets takes the emptier one whole
    Given a node "big" with 12 cpu
    And node "big" has 3 NUMA zones of 4 cpu
    And pod "small" labelled "koordinator.sh/qosClass=LSR" runs on "big" with 2 cpu
    When pod "a" labelled "koordinator.sh/qosClass=LSR" pinned to "big" asks for 8 cpu
    Then pod "a" has 8 cpus of its own among "4-11"
