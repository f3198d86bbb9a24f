@schedspec @needs:koordinator
Feature: Sharing cards, and getting them back
  Source: the design of fine-grained device scheduling,
  https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20220629-fine-grained-device-scheduling.md

  Background:
    Given a node "worker"

  Rule: A card holds shares until core or memory runs out

    @id:DEV-SHARE-1
    Scenario: Shares fill a card exactly
      Given node "worker" has 1 gpu card
      When pod "a" asks for 70 koordinator.sh/gpu
      And pod "b" asks for 30 koordinator.sh/gpu
      Then pod "b" is on the cards of pod "a"
      When pod "c" asks for 1 koordinator.sh/gpu-memory-ratio
      Then pod "c" stays pending with "Insufficient gpu devices"

    @id:DEV-SHARE-2
    Scenario: A share never spans cards
      Given node "worker" has 2 gpu cards
      And pod "a" runs with 60 koordinator.sh/gpu
      And pod "b" runs with 60 koordinator.sh/gpu
      When pod "c" asks for 60 koordinator.sh/gpu
      Then pod "c" stays pending with "Insufficient gpu devices"

    @id:DEV-SHARE-3
    Scenario: A card with any share taken is no longer whole
      Given node "worker" has 2 gpu cards
      And pod "a" runs with 1 koordinator.sh/gpu
      When pod "b" asks for 2 nvidia.com/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"

    @id:DEV-SHARE-4
    Scenario: A card can run out of core while it has memory
      Given node "worker" has 1 gpu card
      And pod "a" runs with 90 koordinator.sh/gpu-core and 10 koordinator.sh/gpu-memory-ratio
      When pod "b" asks for 20 koordinator.sh/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"
      When pod "c" asks for 90 koordinator.sh/gpu-memory-ratio
      Then pod "c" is on the cards of pod "a"

    @id:DEV-SHARE-5
    Scenario: Memory taken as a ratio is gone in bytes too
      Given node "worker" has 1 gpu card
      And pod "a" runs with 75 koordinator.sh/gpu-memory-ratio
      When pod "b" asks for 5Gi koordinator.sh/gpu-memory
      Then pod "b" stays pending with "Insufficient gpu devices"

    @id:DEV-SHARE-6
    Scenario: A request in bytes goes to a card that is large enough
      Given node "worker" has cards:
        | memory |
        | 16Gi   |
        | 80Gi   |
      When pod "a" asks for 20Gi koordinator.sh/gpu-memory
      Then pod "a" is given gpu card "1" with 20Gi koordinator.sh/gpu-memory and 25 koordinator.sh/gpu-memory-ratio

    @id:DEV-SHARE-7
    Scenario: Pods that arrive together get different cards
      Given node "worker" has 2 gpu cards
      When pods "a, b" each ask for 1 nvidia.com/gpu
      Then pod "a" is off the cards of pod "b"

    @id:DEV-SHARE-8
    Scenario Outline: A card is free again when its pod ends
      Given node "worker" has 1 gpu card
      And pod "a" runs with 1 nvidia.com/gpu
      When pod "a" <leaves>
      And pod "b" asks for 100 koordinator.sh/gpu
      Then pod "b" is given gpu card "0"

      Examples:
        | name     | leaves     |
        | deleted  | is deleted |
        | finished | finishes   |

    @id:DEV-SHARE-9
    Scenario Outline: A bound pod's annotation is what says that a card is taken
      Given node "worker" has 2 gpu cards
      And pod "old" asks for nothing:
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/device-allocated: >
              {"gpu": [{"<minor>": 0, "<resources>": {"<domain>/gpu-core": "100", "<domain>/gpu-memory-ratio": "100"}}]}
        spec: {nodeName: worker}
        """
      When pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" is given gpu card "1"

      Examples:
        | spelling | minor | resources | domain         |
        | current  | minor | resources | koordinator.sh |
        | v0.7     | minor | resources | kubernetes.io  |
        | pr513    | Minor | Resources | kubernetes.io  |

    @id:DEV-DETAIL-4
    Scenario: A Device may still use the resource names from before 1.2
      Source: the translation of old names, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/transformer/device_transformer.go

      Given node "worker" has 1 gpu card
      And device list "worker" is patched:
        """
        spec:
          devices:
            - type: gpu
              id: old
              minor: 0
              health: true
              resources:
                {kubernetes.io/gpu-core: "100", kubernetes.io/gpu-memory-ratio: "100", kubernetes.io/gpu-memory: 8Gi}
        """
      When pod "a" asks for 50 koordinator.sh/gpu-memory-ratio
      Then pod "a" is given 1 gpu card with 50 koordinator.sh/gpu-memory-ratio and 4Gi koordinator.sh/gpu-memory

    @id:DEV-DETAIL-5
    Scenario: A card that lists no memory in bytes is given out by ratio alone
      Given node "worker" has 1 gpu card
      And device list "worker" is patched:
        """
        spec:
          devices:
            - {type: gpu, minor: 0, health: true, resources: {koordinator.sh/gpu-core: "100", koordinator.sh/gpu-memory-ratio: "100"}}
        """
      When pod "a" asks for 100 koordinator.sh/gpu
      Then pod "a" is given 1 gpu card with 100 koordinator.sh/gpu-core, 100 koordinator.sh/gpu-memory-ratio and 0 koordinator.sh/gpu-memory

    @id:DEV-SAFETY-3
    Scenario: A ratio is refused where requests in bytes have left too little
      Source: docs/faults/koordinator-gpu-memory-rounding.md, and
      https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/devicehandler_gpu.go

      Given node "worker" has 1 gpu card
      And pod "small" runs with 160Mi koordinator.sh/gpu-memory
      When pod "whole" asks for 1 nvidia.com/gpu
      Then pod "whole" stays pending with "Insufficient gpu devices"

  Rule: An unhealthy card has no capacity

    @id:DEV-HEALTH-1
    Scenario: An unhealthy card is passed over, and does not block the others
      Source: Koordinator issue 1136, https://github.com/koordinator-sh/koordinator/issues/1136

      Given node "worker" has cards:
        | healthy |
        | no      |
        | yes     |
      When pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" is given gpu card "1"
      When pod "b" asks for 1 nvidia.com/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"

    @id:DEV-HEALTH-3
    Scenario: A pod keeps its card through a spell of ill health
      Given node "worker" has 1 gpu card
      And pod "a" runs with 1 nvidia.com/gpu
      When gpu card 0 of node "worker" becomes unhealthy
      And gpu card 0 of node "worker" becomes healthy
      And pod "b" asks for 50 koordinator.sh/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"
      And pod "a" is untouched

    @id:DEV-HEALTH-2
    Scenario: Deleting a node's Device takes all its cards away
      Given node "worker" has 1 gpu card
      When device list "worker" is deleted
      And pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" stays pending with "Insufficient gpu devices"

    @id:DEV-DETAIL-2
    Scenario: A node that never had a Device takes pods by its allocatable alone
      Source: Koordinator pull request 1594, https://github.com/koordinator-sh/koordinator/pull/1594

      Given a node "plain" with 2 nvidia.com/gpu
      And an available reservation "slot" of 1 nvidia.com/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" asks for 1 nvidia.com/gpu
      Then pod "a" is bound to "plain" using reservation "slot"
      And pod "a" is given 0 gpu cards
