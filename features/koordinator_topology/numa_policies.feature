@schedspec @needs:koordinator
Feature: NUMA topology policies
  Source: https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/numa_aware.go, and
  https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/frameworkext/topologymanager/policy.go

  Background:
    Given a node "worker" with 16 cpu
    And node "worker" has 2 NUMA zones of 8 cpu and 32Gi memory

  Rule: SingleNUMANode keeps a pod in one zone

    Background:
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"

    @id:NUMA-POLICY-1
    Scenario Outline: A pod that is larger than a zone is refused
      When pod "a" asks for <amounts>
      Then pod "a" stays pending with "Unaligned NUMA Hint"

      Examples:
        | amounts               |
        | 9 cpu                 |
        | 1 cpu and 40Gi memory |

    @id:NUMA-POLICY-2
    Scenario: What is left in two zones does not add up, until a pod goes
      Given pod "a" runs with 5 cpu
      And pod "b" runs with 5 cpu
      When pod "c" asks for 4 cpu
      Then pod "c" stays pending with "Unaligned NUMA Hint"
      When pod "b" is deleted
      Then pod "c" is in NUMA zone "1"

    @id:NUMA-POLICY-3
    Scenario: The emptiest zone is chosen
      Given pod "a" runs with 4 cpu
      And pod "b" runs with 1 cpu
      When pod "c" asks for 1 cpu
      Then pod "a" is in NUMA zone "0"
      And pod "c" is in NUMA zone "1"

    @id:NUMA-POLICY-4
    Scenario: Cpu and memory must be free in the same zone
      Given pod "cpu" runs with 7 cpu and 1Gi memory
      And pod "memory" runs with 1 cpu and 30Gi memory
      When pod "a" asks for 4 cpu and 8Gi memory
      Then pod "a" stays pending with "Unaligned NUMA Hint"

    @id:NUMA-POLICY-15
    Scenario: Of two nodes that are equally full, the one with the emptier zone is chosen
      Given a node "other" with 16 cpu labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"
      And node "other" has 2 NUMA zones of 8 cpu and 32Gi memory
      And pod "one" runs on "other" with 4 cpu and 16Gi memory
      And pod "two" runs on "other" with 4 cpu and 16Gi memory
      And pod "whole" runs on "worker" with 8 cpu and 32Gi memory
      And pod "tiny" runs on "worker" with 1m cpu and 1Mi memory
      When pod "a" asks for 2 cpu and 8Gi memory
      Then pod "a" is bound to "worker"

    @id:NUMA-POLICY-5
    Scenario: A pod preempts for a zone, though the node has room
      Given pod "low" with priority 1 runs with 5 cpu
      And pod "peer" with priority 10 runs with 5 cpu
      When pod "high" with priority 10 asks for 4 cpu
      Then pod "low" is preempted
      And pod "high" is in NUMA zone "0"

    @id:NUMA-POLICY-6
    Scenario: A pod with another policy does not match the node
      When pod "a" with the NUMA spec "numaTopologyPolicy=Restricted" asks for 1 cpu
      Then pod "a" stays pending with "NUMA Topology policy not match"

  Rule: The other policies let a pod span zones

    @id:NUMA-POLICY-7
    Scenario Outline: A pod spans zones only if it must
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=<policy>"
      And pod "small" runs with 2 cpu
      When pod "large" asks for 10 cpu
      Then pod "small" is in 1 NUMA zone
      And pod "large" is in 2 NUMA zones

      Examples:
        | policy     |
        | Restricted |
        | BestEffort |

    @id:NUMA-POLICY-16
    Scenario: Cpu that is not a cpuset is split evenly, to the thousandth
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=Restricted"
      And pod "large" runs with 9 cpu
      When pod "one" asks for 3500m cpu
      And pod "two" asks for 3500m cpu
      Then pod "one" is in 1 NUMA zone
      And pod "two" is in 1 NUMA zone

    @id:NUMA-POLICY-12
    Scenario: Of four zones, a pod takes no more than it needs, in equal parts
      Given a node "wide" with 16 cpu labelled "node.koordinator.sh/numa-topology-policy=Restricted"
      And node "wide" has 4 NUMA zones of 4 cpu
      When pod "a" pinned to "wide" asks for 6 cpu
      Then pod "a" is in NUMA zones "0, 1"
      When pod "b" pinned to "wide" asks for 9 cpu
      Then pod "b" is in 3 NUMA zones

    @id:NUMA-POLICY-17
    Scenario: BestEffort takes two zones of four where two will do
      Given a node "wide" with 16 cpu labelled "node.koordinator.sh/numa-topology-policy=BestEffort"
      And node "wide" has 4 NUMA zones of 4 cpu
      When pod "a" pinned to "wide" asks for 6 cpu
      Then pod "a" is in 2 NUMA zones

    @id:NUMA-POLICY-19
    Scenario: A node may have eight zones
      Given a node "wide" with 16 cpu labelled "node.koordinator.sh/numa-topology-policy=Restricted"
      And node "wide" has 8 NUMA zones of 2 cpu
      When pod "a" pinned to "wide" asks for 3 cpu
      Then pod "a" is in 2 NUMA zones

    @id:NUMA-POLICY-18
    Scenario: The refusal lists the sets of zones that would do
      When pod "a" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 9 cpu
      Then pod "a" stays pending with "cpu prefer [11] among [11]"

    @id:NUMA-POLICY-13
    Scenario: A pod that must span zones keeps out of one that holds a narrow cpuset
      Given a node "wide" with 12 cpu
      And node "wide" has 3 NUMA zones of 4 cpu
      And pod "narrow" labelled "koordinator.sh/qosClass=LSR" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" runs on "wide" with 2 cpu
      When pod "a" pinned to "wide" with the NUMA spec "numaTopologyPolicy=Restricted" asks for 5 cpu
      Then pod "narrow" is in NUMA zone "0"
      And pod "a" is in NUMA zones "1, 2"
      When pod "beside" pinned to "wide" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 2 cpu
      Then pod "beside" is in NUMA zone "0"

    @id:NUMA-POLICY-14
    Scenario Outline: A pod that no set of zones can hold is refused
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=<policy>"
      And node "worker" is patched
        """
        status: {capacity: {cpu: "20"}, allocatable: {cpu: "20"}}
        """
      When pod "a" asks for 17 cpu
      Then pod "a" stays pending with "<words>"

      Examples:
        | policy     | words                 |
        | Restricted | Unsatisfied NUMA cpu  |
        | BestEffort | Insufficient NUMA cpu |

  Rule: A policy may also come from the pod or from the kubelet

    @id:NUMA-POLICY-8
    Scenario: A pod's own policy holds for that pod alone
      When pod "strict" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 10 cpu
      Then pod "strict" stays pending with "Unaligned NUMA Hint"
      When pod "easy" asks for 10 cpu
      Then pod "easy" is in 0 NUMA zones

    @id:NUMA-POLICY-9
    Scenario: The kubelet's policy is read from the NodeResourceTopology
      Given topology "worker" is patched
        """
        topologyPolicies: [SingleNUMANodePodLevel]
        """
      When pod "a" asks for 10 cpu
      Then pod "a" stays pending with "Unaligned NUMA Hint"

    @id:NUMA-POLICY-10
    Scenario: A node with a policy takes no pod until it has zones
      Given a node "new" labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"
      When pod "a" pinned to "new" asks for 1 cpu
      Then pod "a" stays pending with "missing NUMA resources"
      When node "new" gains 2 NUMA zones of 4 cpu
      Then pod "a" is in 1 NUMA zone

    @id:NUMA-POLICY-11
    Scenario: A pod with its own policy keeps out of zones that a cpuset spans
      Given pod "wide" labelled "koordinator.sh/qosClass=LSR" runs with 10 cpu
      When pod "required" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 2 cpu
      Then pod "required" stays pending with "Unaligned NUMA Hint"
      When pod "preferred" with the NUMA spec "numaTopologyPolicy=SingleNUMANode, singleNUMANodeExclusive=Preferred" asks for 2 cpu
      Then pod "preferred" is in 1 NUMA zone

  Rule: Cards are aligned with cpu and memory

    Background:
      Given node "worker" has cards:
        | numa | pcie |
        | 0    | a    |
        | 1    | b    |
        | 1    | b    |

    @id:NUMA-DEVICE-1
    Scenario: The pod goes to the zone that has its cards
      When pod "a" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 2 cpu and 2 nvidia.com/gpu
      Then pod "a" is in NUMA zone "1"
      And pod "a" is given gpu cards "1, 2"

    @id:NUMA-DEVICE-2
    Scenario: The card comes from the zone that has the cpu
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"
      And pod "cpu" runs with 7 cpu
      When pod "a" asks for 4 cpu and 1 nvidia.com/gpu
      Then pod "a" is in NUMA zone "1"
      And pod "a" is given gpu card "1"

    @id:NUMA-DEVICE-3
    Scenario: A free card in one zone and free cpu in the other do not make a fit
      Given node "worker" becomes labelled "node.koordinator.sh/numa-topology-policy=SingleNUMANode"
      And pod "cpu" runs with 7 cpu
      And pod "cards" runs with 1 cpu and 2 nvidia.com/gpu
      When pod "a" asks for 4 cpu and 1 nvidia.com/gpu
      Then pod "a" stays pending with "Unaligned NUMA Hint"

    @id:NUMA-DEVICE-4
    Scenario: Under Restricted, cpu follows the cards into both zones
      When pod "a" with the NUMA spec "numaTopologyPolicy=Restricted" asks for 2 cpu and 3 nvidia.com/gpu
      Then pod "a" is in 2 NUMA zones

    @id:NUMA-DEVICE-6
    Scenario: BestEffort still prefers the one zone that has the cards
      When pod "a" with the NUMA spec "numaTopologyPolicy=BestEffort" asks for 2 cpu and 2 nvidia.com/gpu
      Then pod "a" is in NUMA zone "1"

    @id:NUMA-DEVICE-7
    Scenario: The zone of the first card with room wins over the emptier zone
      Given pod "share" runs with 50 koordinator.sh/gpu
      And pod "cpu" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" runs with 7 cpu and 1Gi memory
      And pod "more" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" runs with 1 cpu and 1Gi memory
      When pod "a" with the NUMA spec "numaTopologyPolicy=SingleNUMANode" asks for 1 cpu and 30 koordinator.sh/gpu
      Then pod "share" is given gpu card "0"
      And pod "more" is in NUMA zone "1"
      And pod "a" is in NUMA zone "0"

    @id:NUMA-DEVICE-5
    Scenario: Restricted refuses more zones than the cards need, and BestEffort does not
      When pod "strict" with the NUMA spec "numaTopologyPolicy=Restricted" asks for 10 cpu and 1 nvidia.com/gpu
      Then pod "strict" stays pending with "Unaligned NUMA Hint"
      When pod "easy" with the NUMA spec "numaTopologyPolicy=BestEffort" asks for 10 cpu and 1 nvidia.com/gpu
      Then pod "easy" is in 2 NUMA zones
