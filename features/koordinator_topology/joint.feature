@schedspec @needs:koordinator
Feature: GPUs and RDMA devices that are allocated together
  Source: DeviceJointAllocate in https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/device_share.go

  Background:
    Given a node "worker"
    And node "worker" has cards:
      | type | numa | pcie |
      | gpu  | 0    | a    |
      | gpu  | 0    | a    |
      | gpu  | 0    | b    |
      | gpu  | 0    | b    |
      | rdma | 1    | c    |
      | rdma | 0    | b    |
      | rdma | 0    | a    |

  @id:DEV-JOINT-1
  Scenario: The NIC is the one on the cards' switch
    When pod "a" joining "gpu, rdma" asks for 2 nvidia.com/gpu and 100 koordinator.sh/rdma
    Then pod "a" is given gpu cards "0, 1"
    And pod "a" is given rdma card "2"

  @id:DEV-JOINT-2
  Scenario: Cards on two switches get the NIC of each
    When pod "a" joining "gpu, rdma" within "SamePCIe" asks for 4 nvidia.com/gpu and 200 koordinator.sh/rdma
    Then pod "a" is given rdma cards "1, 2"

  @id:DEV-JOINT-3
  Scenario: With no required scope, a NIC on another switch will do
    Given rdma card 1 of node "worker" becomes unhealthy
    And rdma card 2 of node "worker" becomes unhealthy
    When pod "a" joining "gpu, rdma" asks for 2 nvidia.com/gpu and 100 koordinator.sh/rdma
    Then pod "a" is given rdma card "0"

  @id:DEV-JOINT-4
  Scenario: SamePCIe refuses a NIC on another switch
    Given rdma card 1 of node "worker" becomes unhealthy
    And rdma card 2 of node "worker" becomes unhealthy
    When pod "a" joining "gpu, rdma" within "SamePCIe" asks for 2 nvidia.com/gpu and 100 koordinator.sh/rdma
    Then pod "a" stays pending with "Device Joint-Allocate rules violation"

  @id:DEV-JOINT-5
  Scenario: A type that the pod does not ask for is left out
    When pod "a" joining "gpu, rdma" within "SamePCIe" asks for 2 nvidia.com/gpu
    Then pod "a" is given 2 gpu cards
    And pod "a" is given 0 rdma cards

  @id:DEV-TOPODETAIL-3
  Scenario: A pod gets a NIC for each switch of its cards, though it asks for one
    When pod "a" joining "gpu, rdma" asks for 4 nvidia.com/gpu and 50 koordinator.sh/rdma
    Then pod "a" is given rdma cards "1, 2" with 50 koordinator.sh/rdma each

  @id:DEV-TOPOSAFETY-2
  Scenario: A pod goes to an idle switch if the NIC of the first is taken
    Source: docs/faults/koordinator-joint-no-second-try.md

    Given pod "a" joining "gpu, rdma" within "SamePCIe" runs with 1 nvidia.com/gpu and 100 koordinator.sh/rdma
    When pod "b" joining "gpu, rdma" within "SamePCIe" asks for 1 nvidia.com/gpu and 100 koordinator.sh/rdma
    Then pod "b" is given rdma card "1"

  @id:DEV-JOINT-6
  Scenario: SamePCIe refuses cards on two switches if one of them has no NIC
    Given rdma card 2 of node "worker" becomes unhealthy
    When pod "a" joining "gpu, rdma" within "SamePCIe" asks for 3 nvidia.com/gpu and 100 koordinator.sh/rdma
    Then pod "a" stays pending with "Device Joint-Allocate rules violation"
