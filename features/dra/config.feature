@schedspec @needs:dra
Feature: Driver configuration in an allocation
  Source: KEP-4381 https://kep.k8s.io/4381

  Background:
    Given a node "worker"
    And node "worker" has 3 devices
    And a device class "plain"
    And a device class "fast":
      """
      spec: {config: [{opaque: {driver: gpu.example.com, parameters: {clock: high}}}]}
      """
    And a device class "quiet":
      """
      spec: {config: [{opaque: {driver: gpu.example.com, parameters: {clock: low}}}]}
      """

  @id:DRA-CONFIG-1
  Scenario: The class's configuration comes before the claim's, and neither is merged
    Given a claim "c" for 1 "fast" device:
      """
      spec: {devices: {config: [{opaque: {driver: gpu.example.com, parameters: {clock: stock}}}]}}
      """
    When pod "p" asks for claim "c"
    Then claim "c" has:
      """
      status:
        allocation:
          devices:
            config:
            - {source: FromClass, opaque: {parameters: {clock: high}}}
            - {source: FromClaim, opaque: {parameters: {clock: stock}}, requests: null}
      """

  @id:DRA-CONFIG-2
  Scenario: A class's configuration names the requests that use the class
    Source: kubernetes#134789 https://github.com/kubernetes/kubernetes/issues/134789

    Given a claim "c" requests:
      | name  | class |
      | one   | fast  |
      | two   | quiet |
      | three | fast  |
    When pod "p" asks for claim "c"
    Then claim "c" has:
      """
      status:
        allocation:
          devices:
            config:
            - {source: FromClass, requests: [one, three], opaque: {parameters: {clock: high}}}
            - {source: FromClass, requests: [two], opaque: {parameters: {clock: low}}}
      """

  @id:DRA-CONFIG-3
  Scenario: A claim's configuration that names two requests appears once
    Source: kubernetes#139730 https://github.com/kubernetes/kubernetes/issues/139730

    Given these objects:
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec:
        devices:
          requests:
          - {name: one, exactly: {deviceClassName: plain}}
          - {name: two, exactly: {deviceClassName: plain}}
          - {name: three, exactly: {deviceClassName: plain}}
          config:
          - {requests: [one, two], opaque: {driver: gpu.example.com, parameters: {mode: shared}}}
      """
    When pod "p" asks for claim "c"
    Then claim "c" has:
      """
      status: {allocation: {devices: {config: [{source: FromClaim, requests: [one, two]}]}}}
      """

  @id:DRA-CONFIG-4 @since:1.37
  Scenario: Configuration that covers every request names none
    Given a claim "c" for 1 "fast" device:
      """
      spec: {devices: {config: [{requests: [fast], opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]}}
      """
    When pod "p" asks for claim "c"
    Then claim "c" has:
      """
      status:
        allocation:
          devices:
            config: [{source: FromClass, requests: null}, {source: FromClaim, requests: null}]
      """

  @id:DRA-ALTCONFIG-1 @needs:prioritized-list
  Scenario: Only the chosen alternative's configuration is kept
    Source: KEP-4816 https://kep.k8s.io/4816

    Given these objects:
      """
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec:
        devices:
          requests:
          - name: gpu
            firstAvailable:
            - {name: many, deviceClassName: fast, count: 4}
            - {name: few, deviceClassName: quiet}
          config:
          - {requests: [gpu/many], opaque: {driver: gpu.example.com, parameters: {for: many}}}
          - {requests: [gpu/few], opaque: {driver: gpu.example.com, parameters: {for: few}}}
          - {requests: [gpu], opaque: {driver: gpu.example.com, parameters: {for: either}}}
      """
    When pod "p" asks for claim "c"
    Then claim "c" has:
      """
      status:
        allocation:
          devices:
            config:
            - {source: FromClass, opaque: {parameters: {clock: low}}}
            - {source: FromClaim, opaque: {parameters: {for: few}}}
            - {source: FromClaim, opaque: {parameters: {for: either}}}
      """
