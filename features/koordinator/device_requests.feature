@schedspec @needs:koordinator
Feature: Asking DeviceShare for cards
  Source: the design of fine-grained device scheduling,
  https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20220629-fine-grained-device-scheduling.md

  Background:
    Given a node "worker"

  Rule: A GPU request becomes a share of core and of memory, which is recorded in both its forms

    Background:
      Given node "worker" has 4 gpu cards

    @id:DEV-GPU-1
    Scenario: The annotation names the card and the share
      Source: Koordinator pull request 513, https://github.com/koordinator-sh/koordinator/pull/513

      When pod "a" asks for 25 koordinator.sh/gpu
      Then pod "a" is given 1 gpu card with 25 koordinator.sh/gpu-core, 25 koordinator.sh/gpu-memory-ratio and 4Gi koordinator.sh/gpu-memory

    @id:DEV-GPU-2
    Scenario Outline: Whole cards can be asked for in several ways
      When pod "a" asks for <request>
      Then pod "a" is given 2 gpu cards with 100 koordinator.sh/gpu-core, 100 koordinator.sh/gpu-memory-ratio and 16Gi koordinator.sh/gpu-memory each

      Examples:
        | name    | request                                                             |
        | nvidia  | 2 nvidia.com/gpu                                                    |
        | amd     | 2 amd.com/gpu                                                       |
        | hygon   | 2 dcu.com/gpu                                                       |
        | percent | 200 koordinator.sh/gpu                                              |
        | parts   | 200 koordinator.sh/gpu-core and 200 koordinator.sh/gpu-memory-ratio |

    @id:DEV-GPU-3
    Scenario Outline: Core and memory are separate, and memory is a ratio or bytes
      When pod "a" asks for 10 koordinator.sh/gpu-core and <memory>
      Then pod "a" is given 1 gpu card with 10 koordinator.sh/gpu-core, 75 koordinator.sh/gpu-memory-ratio and 12Gi koordinator.sh/gpu-memory

      Examples:
        | name  | memory                             |
        | ratio | 75 koordinator.sh/gpu-memory-ratio |
        | bytes | 12Gi koordinator.sh/gpu-memory     |

    @id:DEV-GPU-4
    Scenario Outline: Memory alone takes no core, and its other form is rounded down
      When pod "a" asks for <memory>
      Then pod "a" is given 1 gpu card with <memory> and <other form>

      Examples:
        | name  | memory                             | other form                           |
        | ratio | 10 koordinator.sh/gpu-memory-ratio | 1717986918 koordinator.sh/gpu-memory |
        | bytes | 3Gi koordinator.sh/gpu-memory      | 18 koordinator.sh/gpu-memory-ratio   |

    @id:DEV-GPU-5
    Scenario Outline: gpu.shared splits a request evenly over that many cards
      Source: the design of gpu.shared, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20230803-enhance-gpu-share-api.md

      When pod "a" asks for 3 koordinator.sh/gpu.shared, <core> koordinator.sh/gpu-core and <memory>
      Then pod "a" is given 3 gpu cards with <each> koordinator.sh/gpu-core, 50 koordinator.sh/gpu-memory-ratio and 8Gi koordinator.sh/gpu-memory each

      Examples:
        | name  | core | each | memory                              |
        | ratio | 300  | 100  | 150 koordinator.sh/gpu-memory-ratio |
        | bytes | 60   | 20   | 24Gi koordinator.sh/gpu-memory      |

    @id:DEV-GPU-6
    Scenario: The requests of a pod's containers are added up
      When pod "a" asks for nothing:
        """
        spec:
          containers:
            - {name: one, image: one, resources: {limits: {nvidia.com/gpu: "1"}}}
            - {name: two, image: two, resources: {limits: {nvidia.com/gpu: "2"}}}
        """
      Then pod "a" is given 3 gpu cards

    @id:DEV-GPU-7
    Scenario: A pod that asks for no card is given none
      When pod "a" asks for 1 cpu
      Then pod "a" is given 0 gpu cards

    @id:DEV-GPU-8
    Scenario Outline: A mix that means nothing is refused
      When pod "a" asks for <request>
      Then pod "a" stays pending with "invalid resource device requests"

      Examples:
        | name            | request                                                              |
        | core-alone      | 50 koordinator.sh/gpu-core                                           |
        | count-alone     | 2 koordinator.sh/gpu.shared                                          |
        | both-memories   | 4Gi koordinator.sh/gpu-memory and 25 koordinator.sh/gpu-memory-ratio |
        | two-shorthands  | 1 nvidia.com/gpu and 100 koordinator.sh/gpu                          |
        | shorthand-and   | 50 koordinator.sh/gpu and 50 koordinator.sh/gpu-memory-ratio         |
        | odd-ratio       | 150 koordinator.sh/gpu-memory-ratio                                  |
        | odd-core        | 101 koordinator.sh/gpu-core and 200 koordinator.sh/gpu-memory-ratio  |
        | uneven-split    | 3 koordinator.sh/gpu.shared and 100 koordinator.sh/gpu-memory-ratio  |
        | oversized-split | 2 koordinator.sh/gpu.shared and 202 koordinator.sh/gpu-memory-ratio  |

  Rule: RDMA devices and FPGAs are asked for in percent

    Background:
      Given node "worker" has cards:
        | type |
        | gpu  |
        | gpu  |
        | rdma |
        | rdma |
        | fpga |
        | fpga |

    @id:DEV-OTHER-1
    Scenario Outline: Up to 100 is a share of one device
      When pod "a" asks for 30 koordinator.sh/<type>
      Then pod "a" is given 1 <type> card with 30 koordinator.sh/<type>

      Examples:
        | type |
        | rdma |
        | fpga |

    @id:DEV-OTHER-2
    Scenario Outline: A multiple of 100 is whole devices
      When pod "a" asks for 200 koordinator.sh/<type>
      Then pod "a" is given 2 <type> cards with 100 koordinator.sh/<type> each

      Examples:
        | type |
        | rdma |
        | fpga |

    @id:DEV-OTHER-3
    Scenario Outline: More than one device, but not whole ones, is refused
      When pod "a" asks for 150 koordinator.sh/<type>
      Then pod "a" stays pending with "invalid resource unit koordinator.sh/<type>: 150"

      Examples:
        | type |
        | gpu  |
        | rdma |
        | fpga |

    @id:DEV-OTHER-4
    Scenario: One pod can have a GPU and an RDMA device
      Source: Koordinator issue 1613, https://github.com/koordinator-sh/koordinator/issues/1613

      When pod "a" asks for 1 nvidia.com/gpu and 100 koordinator.sh/rdma
      Then pod "a" is given 1 gpu card
      And pod "a" is given 1 rdma card with 100 koordinator.sh/rdma
      And pod "a" is given 0 fpga cards

    @id:DEV-OTHER-5
    Scenario: A pod that cannot have one of its devices takes none of the others
      Given pod "one" runs with 60 koordinator.sh/rdma
      And pod "two" runs with 60 koordinator.sh/rdma
      When pod "a" asks for 2 nvidia.com/gpu and 60 koordinator.sh/rdma
      Then pod "a" stays pending with "Insufficient rdma devices"
      When pod "b" asks for 2 nvidia.com/gpu
      Then pod "b" is given 2 gpu cards
