@schedspec
Feature: What kubelets report

  Rule: A pod goes only to a node that declares the features that it uses
    Source: Node declared features https://kubernetes.io/docs/concepts/scheduling-eviction/node-declared-features/

    @id:FW-FEATURE-1 @since:1.36
    Scenario: A pod that restarts all its containers waits for a kubelet that can
      Given a node "a"
      When pod "p" asks for nothing:
        """
        spec:
          initContainers:
          - name: watcher
            image: app
            restartPolicy: Always
            restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
        """
      Then pod "p" stays pending with "didn't match Pod's required features"
      When node "a" is patched:
        """
        status: {declaredFeatures: [RestartAllContainersOnContainerExits]}
        """
      Then pod "p" is bound to "a"

    @id:FW-FEATURE-2 @since:1.36
    Scenario Outline: Other restart rules need no feature
      Given a node "a"
      When pod "p" asks for nothing:
        """
        spec:
          containers:
          - {name: main, image: app, restartPolicy: Never, restartPolicyRules: [{action: <action>, exitCodes: {operator: In, values: [42]}}]}
        """
      Then pod "p" <outcome>

      Examples:
        | action               | outcome                                                   |
        | Restart              | is bound                                                  |
        | RestartAllContainers | stays pending with "didn't match Pod's required features" |

    @id:FW-FEATURE-3 @since:1.36
    Scenario: The host's network alone needs no feature
      Given a node "a"
      When pod "p" asks for nothing:
        """
        spec: {hostNetwork: true, hostUsers: true}
        """
      Then pod "p" is bound

    @id:FW-FEATURE-4 @since:1.36
    Scenario: A user namespace alone needs no feature
      Given a node "a"
      When pod "p" asks for nothing:
        """
        spec: {hostUsers: false}
        """
      Then pod "p" is bound

  Rule: A pod that is being resized takes the largest of its sizes
    Source: Resize container resources https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/

    Background:
      Given a node "a" with 4 cpu

    @id:FW-RESIZE-1 @since:1.33
    Scenario: Room is free only once the container has shrunk
      Given pod "shrinking" runs on "a" with 1 cpu
      And pod "shrinking" is patched:
        """
        status:
          containerStatuses: [{name: main, allocatedResources: {cpu: "1"}, resources: {requests: {cpu: "3"}}}]
        """
      When pod "p" asks for 2 cpu
      Then pod "p" stays pending with "Insufficient cpu"
      When pod "shrinking" is patched:
        """
        status:
          containerStatuses: [{name: main, allocatedResources: {cpu: "1"}, resources: {requests: {cpu: "1"}}}]
        """
      Then pod "p" is bound to "a"

    @id:FW-RESIZE-2 @since:1.33
    Scenario Outline: A deferred resize holds its room, and an infeasible one does not
      Given pod "growing" runs on "a" with 4 cpu
      And pod "growing" is patched:
        """
        status:
          conditions: [{type: PodResizePending, status: "True", reason: <reason>}]
          containerStatuses: [{name: main, allocatedResources: {cpu: "1"}, resources: {requests: {cpu: "1"}}}]
        """
      When pod "p" asks for 2 cpu
      Then pod "p" <outcome>

      Examples:
        | reason     | outcome                               |
        | Deferred   | stays pending with "Insufficient cpu" |
        | Infeasible | is bound to "a"                       |
