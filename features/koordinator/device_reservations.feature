@schedspec @needs:koordinator
Feature: Reservations that hold cards
  Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/deviceshare.go

  Background:
    Given a node "worker"
    And node "worker" has 2 gpu cards

  Rule: A reserved share is closed to strangers

    @id:DEV-RESERVED-1
    Scenario: A reservation is given its share as a pod would be
      When a reservation "slot" of 50 koordinator.sh/gpu for pods labelled "app=ml" is added
      Then reservation "slot" is given 1 gpu card with 50 koordinator.sh/gpu-core, 50 koordinator.sh/gpu-memory-ratio and 8Gi koordinator.sh/gpu-memory

    @id:DEV-RESERVED-2
    Scenario: A stranger gets another card, or none
      Given an available reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" is off the cards of reservation "slot"
      When pod "b" asks for 1 nvidia.com/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"

    @id:DEV-RESERVED-3
    Scenario: Strangers may fill all that is not reserved, beside an owner
      Given an available reusable reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "owner" labelled "app=ml" runs with 50 koordinator.sh/gpu
      When pods "a, b, c, d" each ask for 50 koordinator.sh/gpu-memory-ratio
      Then 4 pods are scheduled and 1 is not
      And reservation "half" is used by "owner" for 50 koordinator.sh/gpu

    @id:DEV-RESERVED-4
    Scenario: A reservation is refused a card that a pod holds
      Given pod "a" runs with 2 nvidia.com/gpu
      When a reservation "slot" of 50 koordinator.sh/gpu for pods labelled "app=ml" is added
      Then reservation "slot" stays pending with "Insufficient gpu devices"

    @id:DEV-RESERVED-5
    Scenario: Deleting a reservation frees its cards
      Given an available reservation "slot" of 200 koordinator.sh/gpu for pods labelled "app=ml"
      When reservation "slot" is deleted
      And pod "stranger" asks for 2 nvidia.com/gpu
      Then pod "stranger" is given 2 gpu cards

    @id:DEV-RESERVED-6
    Scenario: When a reservation succeeds, only its owner's card stays taken
      Given an available allocate-once reservation "slot" of 200 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "owner" labelled "app=ml" asks for 100 koordinator.sh/gpu
      Then reservation "slot" becomes Succeeded
      When pod "stranger" asks for 1 nvidia.com/gpu
      Then pod "stranger" is off the cards of pod "owner"

    @id:DEV-RESERVED-7
    Scenario: The share that an owner releases goes back to the reservation
      Given an available reusable reservation "pool" of 200 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "owner" labelled "app=ml" runs with 100 koordinator.sh/gpu
      When pod "owner" is deleted
      And pod "stranger" asks for 1 nvidia.com/gpu
      Then pod "stranger" stays pending with "Insufficient gpu devices"

    @id:DEV-DETAIL-3
    Scenario: A pod that ignores reservations may use their cards
      Source: DeviceShare's reservations, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/reservation.go

      Given an available reservation "slot" of 200 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "scheduling.koordinator.sh/reservation-ignored=true" asks for 2 nvidia.com/gpu
      Then pod "a" is bound without a reservation
      And pod "a" is on the cards of reservation "slot"

  Rule: An Aligned owner prefers the reserved cards, and may add free capacity

    @id:DEV-RESERVED-8
    Scenario: An owner goes to the reserved card, though another is emptier
      Given an available reusable Aligned reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      When pods "a, b" labelled "app=ml" each ask for 40 koordinator.sh/gpu
      Then reservation "half" is used by "a, b" for 80 koordinator.sh/gpu
      And pod "a" is on the cards of reservation "half"
      And pod "b" is on the cards of reservation "half"

    @id:DEV-RESERVED-9
    Scenario: When the reserved card is full, an owner goes to another
      Given an available reusable Aligned reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "a" labelled "app=ml" runs with 40 koordinator.sh/gpu
      And pod "b" labelled "app=ml" runs with 40 koordinator.sh/gpu
      When pod "c" labelled "app=ml" asks for 40 koordinator.sh/gpu
      Then pod "c" is off the cards of reservation "half"

    @id:DEV-RESERVED-10
    Scenario: On a busy node, an owner fits only while the reserved card has room
      Given an available reusable Aligned reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      When pods "x, y, z" each ask for 40 koordinator.sh/gpu
      Then 3 pods are scheduled and 0 are not
      When pod "a" labelled "app=ml" asks for 40 koordinator.sh/gpu
      Then pod "a" is bound using reservation "half"
      When pod "b" labelled "app=ml" asks for 40 koordinator.sh/gpu
      Then pod "b" stays pending with "Insufficient gpu devices"

    @id:DEV-RESERVED-11
    Scenario: What several reservations have left of a card does not add up
      Given an available reusable Aligned reservation "r1" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And an available reusable Aligned reservation "r2" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And an available reusable Aligned reservation "r3" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And an available reusable Aligned reservation "r4" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      When pods "a, b, c, d, e" labelled "app=ml" each ask for 30 koordinator.sh/gpu
      Then 4 pods are scheduled and 1 is not
      And reservation "r1" goes to 1 of "a, b, c, d, e"

    @id:DEV-SAFETY-1
    Scenario: What an owner takes of a card beyond its reservation is no longer free
      Source: docs/faults/koordinator-aligned-overflow.md, and
      https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/reservation.go

      Given an available reusable Aligned reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      And pod "whole" runs with 1 nvidia.com/gpu
      And pod "owner" labelled "app=ml" runs with 80 koordinator.sh/gpu
      When pod "stranger" asks for 50 koordinator.sh/gpu
      Then pod "stranger" stays pending with "Insufficient gpu devices"

  Rule: A Restricted owner is confined to the reserved shares

    @id:DEV-RESERVED-12
    Scenario: Of several pods that match half a card, one gets it and the others use the node
      Given an available reusable Restricted reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      When pods "a, b, c, d" labelled "app=ml" each ask for 50 koordinator.sh/gpu
      Then 4 pods are scheduled and 0 are not
      And reservation "half" goes to 1 of "a, b, c, d"

    @id:DEV-RESERVED-13
    Scenario: A second owner that requires the half card is refused
      Given an available reusable Restricted reservation "half" of 50 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" requiring a reservation asks for 50 koordinator.sh/gpu
      Then pod "a" is on the cards of reservation "half"
      When pod "b" labelled "app=ml" requiring a reservation asks for 50 koordinator.sh/gpu
      Then pod "b" stays pending with "Reservation(s) Insufficient"

    @id:DEV-RESERVED-14
    Scenario: An owner must fit one reserved card, though another card is free
      Given node "worker" gains 1 gpu card
      And an available reusable Restricted reservation "pair" of 200 koordinator.sh/gpu for pods labelled "app=ml"
      When pods "a, b" labelled "app=ml" requiring a reservation each ask for 60 koordinator.sh/gpu
      Then reservation "pair" is used by "a, b"
      When pod "c" labelled "app=ml" requiring a reservation asks for 60 koordinator.sh/gpu
      Then pod "c" stays pending with "Reservation(s) Insufficient gpu devices"

    @id:DEV-RESERVED-15
    Scenario: An owner gets no more of a card than the reservation holds of it
      Given an available reusable Restricted reservation "halves" of 2 koordinator.sh/gpu.shared and 100 koordinator.sh/gpu-memory-ratio for pods labelled "app=ml"
      When pod "a" labelled "app=ml" requiring a reservation asks for 60 koordinator.sh/gpu-memory-ratio
      Then pod "a" stays pending with "Reservation(s) Insufficient gpu devices"

    @id:DEV-RESERVED-16
    Scenario: A type of device that is not reserved comes from the node
      Given node "worker" gains 1 rdma card
      And an available reusable Restricted reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" asks for 100 koordinator.sh/gpu and 100 koordinator.sh/rdma
      Then pod "a" is bound using reservation "slot"
      And pod "a" is given 1 rdma card

  Rule: An owner's cards belong to the reservation that it is bound with
    Source: Koordinator issue 3173, https://github.com/koordinator-sh/koordinator/issues/3173

    @id:DEV-RESERVED-17
    Scenario: A pod that names a reservation gets that one's card
      Given an available reusable Restricted reservation "first" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      And an available reusable Restricted reservation "second" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" requiring reservation "second" asks for 100 koordinator.sh/gpu
      Then pod "a" is on the cards of reservation "second"

    @id:DEV-RESERVED-18
    Scenario: A reservation whose card has failed is passed over for another
      Given an available reusable Restricted reservation "first" of 100 koordinator.sh/gpu for pods labelled "app=ml" with order 1
      And an available reusable Restricted reservation "second" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      And gpu card 0 of node "worker" becomes unhealthy
      When pod "a" labelled "app=ml" asks for 100 koordinator.sh/gpu
      Then pod "a" is bound using reservation "second"
      And pod "a" is on the cards of reservation "second"

    @id:DEV-SAFETY-2
    Scenario: A pod that is bound without a reservation gets no reserved card
      Source: docs/faults/koordinator-reserved-card.md, and
      https://github.com/koordinator-sh/koordinator/issues/3173

      Given node "worker" gains 1 gpu card
      And an available reusable Restricted reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" asks for 200 koordinator.sh/gpu
      Then pod "a" is bound without a reservation
      And pod "a" is off the cards of reservation "slot"

    @id:DEV-DETAIL-1
    Scenario: An owner that asks for a card prefers a reservation that holds one
      Source: DeviceShare's scoring, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/scoring.go

      Given an available reservation "plain" of 1 cpu for pods labelled "app=ml"
      And an available reservation "with-card" of 4 cpu and 100 koordinator.sh/gpu for pods labelled "app=ml"
      When pod "a" labelled "app=ml" asks for 1 cpu and 10 koordinator.sh/gpu
      Then pod "a" is bound using reservation "with-card"
