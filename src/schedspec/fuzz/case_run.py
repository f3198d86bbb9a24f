"""Runs one case in a sandbox, with the reference as the judge.

Before each decision the reference is given the real cluster's state, and predicts the outcome. If the real
answer is a legal one, the case goes on from it. Otherwise the case ends with a difference.
"""

from contextlib import suppress

from schedspec.errors import ApiError, InputError, SchedulerCrashed, StepFailed, Unsupported
from schedspec.fuzz.answers import Question, answer_in
from schedspec.fuzz.case_result import CaseResult
from schedspec.fuzz.case_sandbox import PATIENCE, CaseSandbox, DifferenceFoundError, RefusedError
from schedspec.fuzz.cases import Case, Move
from schedspec.fuzz.checks import arrivals, wait_conditions
from schedspec.fuzz.checks.admission_checks import has_policies
from schedspec.fuzz.checks.judging import Forecast, ModelDifference, excess, forecast, judge, outcome_step
from schedspec.invariants.replay import title
from schedspec.kube.faults import FAULT_MESSAGE, FaultPoint
from schedspec.kube.objects import key_of, revision_of
from schedspec.kube.pods import is_finished, is_placed, rejection_of
from schedspec.reference.simulation import simulate
from schedspec.schedulers.kube import KubeScheduler
from schedspec.steps import Context, Step


class CaseRun:
    def __init__(self, case: Case, context: Context) -> None:
        self._case = CaseSandbox(case, context)
        self.result, self._gates = self._case.result, self._case.gates
        self._context, self._sandbox = context, context.sandbox
        self._earlier_pods: set[tuple[str, str]] = set()
        """Those of the arrivals that have been judged."""
        self._asked: tuple[list[tuple[str, str]], Step | None] = [], None
        """The objects that were last queued, and the Then that states their predicted outcome."""

    def run(self) -> CaseResult:
        try:
            self._run_moves()
        except DifferenceFoundError:
            pass
        except SchedulerCrashed as crash:
            self._record_crash(crash)
        except StepFailed as failure:
            self._case.record(ModelDifference("other-state", f"{failure.expected}, but {failure.seen}", None))
        except (InputError, ApiError) as error:
            self.result.invalid = str(error)
        except Unsupported:
            self.result.undecided = True
        return self.result

    def _run_moves(self) -> None:
        actions = {
            "change": self._change,
            "ask": self._ask,
            "failed binding": self._fail_binding,
            "burst": self._burst,
            "arrival": self._arrive,
        }
        try:
            for move in self.result.case.moves:
                self.result.moves += 1
                self.result.last_state = list(self._case.state.values())
                with suppress(RefusedError):
                    actions[move.role](move)
        finally:
            # A crash replaces any other outcome: a dead scheduler explains a missing answer.
            self._context.target.check()

    def _change(self, move: Move) -> None:
        if any((move.kind, name) not in self._case.state for name in move.names):
            return
        earlier = dict(self._sandbox.written)
        self._case.admit(move.step)
        now = self._sandbox.written
        changed = {key: obj for key, obj in now.items() if obj is not earlier.get(key)}
        self.result.last_state += changed.values()
        kept = {key: obj for key, obj in self._case.state.items() if key in now or key not in earlier}
        self._case.settle(kept | changed, quiet={kind for kind, _ in changed} == {"ResourceClaim"})

    def _ask(self, move: Move) -> None:
        question, expected = self._enqueue(move)
        key = move.kind, move.names[0]
        self._case.wait(lambda: wait_conditions.is_decided(self._sandbox, key), 2 * PATIENCE)
        is_provisional = self._case.recount()
        may_follow = expected.answer.node and (is_provisional or not expected.at_once)
        if may_follow or wait_conditions.is_preempting(self._sandbox, key):
            self._case.wait(lambda: wait_conditions.is_placed_with_claims(self._sandbox, key))
        check = outcome_step(question.subject, expected.answer)
        if not wait_conditions.is_decided(self._sandbox, key):
            self._case.differ(ModelDifference("no-answer", "the scheduler gave no verdict", check))
        real = answer_in(self._case.current(), question)
        difference = judge(question, expected.answer, real)
        self._case.check_invariants(difference.check if difference else check)
        if difference:
            self._case.differ(difference)
        self.result.agreed.append((question, real))
        self.result.steps.append(outcome_step(question.subject, real))
        if real.node:
            # What controllers and the scheduler's own plugins do next must follow from the placement alone.
            adopted = {
                each: obj
                for each, obj in self._case.current().items()
                if each[0] != "Reservation" or each == key
            }
            kept = {each: obj for each, obj in self._case.state.items() if each[0] == "Reservation"}
            self._case.settle(kept | adopted | {key: self._case.placed_state(key)})
        else:
            self._case.withdraw([key])

    def _fail_binding(self, move: Move) -> None:
        self._case.do(Step("when", f"{FaultPoint.BIND.value} fails"))
        question, expected = self._enqueue(move)
        key = move.kind, move.names[0]
        self._case.wait(lambda: wait_conditions.is_decided(self._sandbox, key), 2 * PATIENCE)
        refusal = rejection_of(self._case.current().get(key, question.subject)) or ""
        check = outcome_step(question.subject, expected.answer)
        if expected.at_once:
            check = Step("then", f'{title(question.subject)} is rejected with "{FAULT_MESSAGE}"')
        if expected.at_once != (FAULT_MESSAGE in refusal):
            symptom = "wrongly-refused" if expected.at_once else "wrongly-placed"
            self._case.differ(ModelDifference(symptom, f"it was refused: {refusal}", check))
        self.result.steps.append(check)
        self._case.do(Step("when", f"{title(question.subject)} is deleted"))
        self._case.do(Step("when", "the fault is lifted"))
        self._sandbox.catch_up_with_scheduler()
        self._case.settle(self._case.current())

    def _burst(self, move: Move) -> None:
        """The outcome depends on the order. So this checks the invariants, and only how many pods get in."""
        self._case.do(move.step)
        keys = [("Pod", name) for name in move.names]
        pods = [self._sandbox.written[key] for key in keys]
        self.result.last_state += pods
        outcome = simulate(self.result.last_state, self._gates)
        if any(key_of(pod) in outcome.held for pod in pods):
            raise InputError("the pods are held, as for a claim that is not there")
        live = [obj for obj in outcome.objects if obj["kind"] == "Pod" and not is_finished(obj)]
        bound = sum(map(is_placed, live))
        check = Step("then", f"{bound} pods are scheduled and {len(live) - bound} are not")
        self._asked = keys, check
        self._case.wait(
            lambda: (
                wait_conditions.is_decided(self._sandbox, *keys)
                and not wait_conditions.has_room(self._sandbox, self._gates, self._context.configs)
            ),
            2 * PATIENCE,
        )
        self._case.recount()
        self._case.check_invariants(check)
        current = self._case.current()
        waiting = [key for key in keys if key in current and not is_placed(current[key])]
        if not wait_conditions.is_decided(self._sandbox, *keys):
            self._case.differ(ModelDifference("no-answer", "the scheduler gave no verdict on some", check))
        if wait_conditions.has_room(self._sandbox, self._gates, self._context.configs):
            refusals = sorted({rejection_of(current[key]) or "" for key in waiting})
            self._case.differ(
                ModelDifference("wrongly-refused", f"some were refused: {'; '.join(refusals)}", check)
            )
        if difference := excess(self._case.state, current, outcome, check):
            self._case.differ(difference)
        self.result.steps.append(Step("when", "the cluster is stable"))
        self._case.withdraw(waiting)

    def _arrive(self, move: Move) -> None:
        """Arrivals that follow each other are sent with no wait between them, and are judged together."""
        self._case.do(move.step)
        following = self.result.case.moves[self.result.moves :]
        if following and following[0].role == "arrival":
            return
        sandbox, gates = self._sandbox, self._gates
        new = {
            key: obj
            for key, obj in sandbox.written.items()
            if key not in self._earlier_pods and key[0] == "Pod"
        }
        self._earlier_pods.update(new)
        self.result.last_state += new.values()
        if simulate(self.result.last_state, gates).held:
            raise InputError("a gang lacks its group or a claim")
        names, stable = [name for _, name in new], Step("when", "the cluster is stable")
        self._asked = list(new), stable
        self._case.wait(lambda: arrivals.is_at_rest(sandbox, gates, names), 2 * PATIENCE)
        if not wait_conditions.is_decided(sandbox, *new):
            self._case.differ(ModelDifference("no-answer", "the scheduler gave no verdict on some", stable))
        if name := arrivals.left_with_room(sandbox, gates):
            seen = f'pod "{name}" was refused: {rejection_of(sandbox.require("Pod", name))}'
            self._case.differ(
                ModelDifference("wrongly-refused", seen, Step("then", f'pod "{name}" is bound'))
            )
        self._case.check_invariants(stable)
        for difference in arrivals.wrong_evictions(
            list(self._case.state.values()), list(new.values()), sandbox, gates
        ):
            self._case.differ(difference)
        self.result.steps.append(stable)
        self.result.arrivals += (is_placed(pod) for key in new if (pod := sandbox.get(*key)))
        self._case.withdraw([key for key in new if (pod := sandbox.get(*key)) and not is_placed(pod)])

    def _enqueue(self, move: Move) -> tuple[Question, Forecast]:
        self._case.admit(move.step)
        subject = self._sandbox.written[move.kind, move.names[0]]
        self.result.last_state.append(subject)
        capabilities = self._sandbox.capabilities
        is_kube_scheduler = capabilities.scheduler_for(self.result.case.needs).kind == KubeScheduler.kind
        ordered = capabilities.kubernetes >= (1, 36) and is_kube_scheduler
        question = Question(
            list(self._case.state.values()),
            subject,
            self._gates,
            ordered,
            ordered and self.result.case.scored,
        )
        expected = forecast(question)
        if expected.held and has_policies(question.objects):
            self._case.withdraw([(move.kind, move.names[0])])  # A quota has refused its claim.
            raise RefusedError
        if expected.held:
            raise InputError(f"{title(subject)} names a claim that is not there")
        self._asked = [(move.kind, move.names[0])], outcome_step(subject, expected.answer)
        return question, expected

    def _record_crash(self, crash: SchedulerCrashed) -> None:
        keys, check = self._asked
        while self._sandbox.workspace.poll(0):
            pass
        queued = [self._sandbox.written[key] for key in keys if key in self._sandbox.written]
        if queued and not wait_conditions.is_decided(self._sandbox, *keys):
            self.result.waiting_since = revision_of(queued[0])
        self._case.record(ModelDifference("crash", str(crash), check))
