@schedspec @needs:koordinator
Feature: Reserving an extended resource
  Source: the Reservation plugin, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

  Background:
    Given a node "worker" with 3 vendor.example/dongle and 3 acme.example/key

  @id:RSV-HOLD-8
  Scenario: A reservation keeps an extended resource from strangers
    Given an available reservation "slot" of 2 vendor.example/dongle for pods labelled "app=web"
    When pod "stranger" asks for 2 vendor.example/dongle
    Then pod "stranger" stays pending with "Insufficient vendor.example/dongle"

  @id:RSV-HOLD-9
  Scenario: A reservation of more than the node lists stays pending
    When a reservation "slot" of 4 vendor.example/dongle for pods labelled "app=web" is added
    Then reservation "slot" stays pending with "Insufficient vendor.example/dongle"

  @id:RSV-POLICY-11
  Scenario: A Restricted reservation caps an extended resource in whole units
    Given an available reusable Restricted reservation "pool" of 2 acme.example/key for pods labelled "app=web"
    And pod "first" labelled "app=web" runs with 1 acme.example/key
    When pod "a" labelled "app=web" requiring reservation "pool" asks for 2 acme.example/key
    Then pod "a" stays pending with "acme.example/key, requested: 2, used: 1, capacity: 2"
