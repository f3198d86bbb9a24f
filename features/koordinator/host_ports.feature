@schedspec @needs:koordinator
Feature: Reserved host ports
  Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/hostport.go

  Background:
    Given a node "worker"

  @id:RSV-PORT-1
  Scenario: A reserved port is closed to strangers
    Given an available reservation "slot" of 2 cpu for pods labelled "app=web" with host port 8080
    When pod "stranger" with host port 8080 asks for 1 cpu
    Then pod "stranger" stays pending with "didn't have free ports"

  @id:RSV-PORT-2
  Scenario: A port that a pod uses cannot be reserved
    Given pod "first" with host port 8080 runs with 1 cpu
    When a reservation "slot" of 2 cpu for pods labelled "app=web" with host port 8080 is added
    Then reservation "slot" stays pending with "didn't have free ports"

  @id:RSV-PORT-3
  Scenario: A port of a reusable reservation goes to one owner at a time
    Given an available reusable reservation "pool" of 2 cpu for pods labelled "app=web" with host port 8080
    When pod "a" labelled "app=web" with host port 8080 asks for 1 cpu
    Then pod "a" is bound using reservation "pool"
    When pod "b" labelled "app=web" with host port 8080 asks for 1 cpu
    Then pod "b" stays pending with "didn't have free ports"

  @id:RSV-PORT-4
  Scenario: Each reserved port can go to a different owner
    Given an available reusable reservation "pool" of 2 cpu for pods labelled "app=web" with host port 8080 and with host port 8443
    When pod "a" labelled "app=web" with host port 8080 asks for 1 cpu
    And pod "b" labelled "app=web" with host port 8443 asks for 1 cpu
    Then reservation "pool" is used by "a, b"

  @id:RSV-PORT-5
  Scenario: A port that the owner did not take is free once the reservation has succeeded
    Given an available allocate-once reservation "slot" of 2 cpu for pods labelled "app=web" with host port 8080
    When pod "a" labelled "app=web" asks for 1 cpu
    Then reservation "slot" becomes Succeeded
    When pod "stranger" with host port 8080 asks for 1 cpu
    Then pod "stranger" is bound to "worker"

  @id:RSV-PORT-6
  Scenario: A port stays reserved after its owner has left
    Given an available reusable reservation "pool" of 2 cpu for pods labelled "app=web" with host port 8080
    When pod "a" labelled "app=web" with host port 8080 asks for 1 cpu
    Then reservation "pool" is used by "a"
    When pod "a" is deleted
    Then reservation "pool" is used by no pod
    When pod "stranger" with host port 8080 asks for 1 cpu
    Then pod "stranger" stays pending with "didn't have free ports"

  @id:RSV-DETAIL-19
  Scenario: A reservation may hold a port and no resource, for a pod that requires it
    Given an available reusable reservation "port" of 0 cpu for pods labelled "app=web" with host port 8080
    When pod "a" labelled "app=web" with host port 8080 requiring a reservation asks for 1 cpu
    Then pod "a" is bound using reservation "port"

  @id:RSV-SAFETY-4
  Scenario: A port stays with its owner once the reservation has succeeded
    Source: docs/faults/koordinator-host-port.md, and Koordinator issue 1247,
    https://github.com/koordinator-sh/koordinator/issues/1247

    Given an available allocate-once reservation "slot" of 2 cpu for pods labelled "app=web" with host port 8080
    When pod "a" labelled "app=web" with host port 8080 asks for 1 cpu
    Then reservation "slot" becomes Succeeded
    When pod "b" labelled "app=web" with host port 8080 asks for 1 cpu
    Then pod "b" stays pending with "didn't have free ports"
