package io.harvesterhci.vgpu.core.passthrough.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.Holder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The rules that must hold in every state, which are few enough to try them all. */
class ClaimPlannerTest {
    private static final Holder VM = new Holder("default", "launcher-db", "db", "example.com/drive");
    private static final Finding FAULT = Reason.PROTECTED.because("Something.");

    private record Case(ClaimState state, ClaimUsage usage, boolean permitted, ClaimPlan plan) {
        boolean takes(ClaimPlan.Step step) {
            return plan.step().equals(Optional.of(step));
        }
    }

    private static final List<Case> CASES = everyCase();

    @Test
    void aBoundDeviceIsReleasedOrRenamedOnlyWhenNothingHoldsItAndTheKubeletHasLetGo() {
        assertThat(CASES)
                .filteredOn(each ->
                        each.state.bound() && (each.takes(ClaimPlan.Step.RELEASE) || each.takes(ClaimPlan.Step.RENAME)))
                .isNotEmpty()
                .allMatch(each ->
                        each.usage.holds().isEmpty() && each.usage.groupHolder().isEmpty())
                .allMatch(each ->
                        each.plan.offer() == ClaimPlan.Offer.NONE || (each.plan.leaving() && each.usage.drained()));
    }

    @Test
    void aDeviceIsBoundOnlyIfItIsWantedNotedPermittedAndNotRefused() {
        assertThat(CASES)
                .filteredOn(each -> each.takes(ClaimPlan.Step.BIND))
                .isNotEmpty()
                .allMatch(each -> each.state.wanted() && each.state.noted() && each.permitted)
                .allMatch(each ->
                        each.state.refusal().isEmpty() && each.state.absence().isEmpty());
    }

    @Test
    void onlyATakenAndBoundDeviceWithoutADefectIsHealthy() {
        assertThat(CASES)
                .filteredOn(each -> each.plan.offer() == ClaimPlan.Offer.HEALTHY)
                .isNotEmpty()
                .allMatch(each -> each.state.taken()
                        && each.state.bound()
                        && each.state.defect().isEmpty());
    }

    @Test
    void aServedDeviceThatAVmHoldsStaysInTheKubeletsList() {
        assertThat(CASES)
                .filteredOn(each -> each.state.taken()
                        && each.state.served()
                        && each.usage.holder().isPresent())
                .isNotEmpty()
                .noneMatch(each -> each.plan.offer() == ClaimPlan.Offer.NONE || each.plan.leaving());
    }

    private static List<Case> everyCase() {
        List<List<Hold>> holds = new ArrayList<>(List.of(List.of()));
        Arrays.stream(Hold.Kind.values()).forEach(kind -> holds.add(List.of(kind.by(VM))));
        List<Case> cases = new ArrayList<>();
        for (int number = 0; number < 1 << 12; number++) {
            BitSet is = BitSet.valueOf(new long[] {number});
            ClaimState state = new ClaimState(
                    is.get(0),
                    is.get(1),
                    is.get(2),
                    is.get(3),
                    is.get(4) && !is.get(5),
                    VM.resourceName(),
                    Optional.of("example.com/other").filter(any -> is.get(6)),
                    Optional.of(Reason.DEVICE_MISSING.because("Gone.")).filter(any -> is.get(5)),
                    Optional.of(new ClaimState.Refusal(FAULT, true)).filter(any -> is.get(7)),
                    Optional.of(FAULT).filter(any -> is.get(8)));
            Optional<Finding> unpermitted =
                    Optional.of(Reason.WAITING_FOR_PERMIT.because("Soon.")).filter(any -> is.get(9));
            for (List<Hold> held : holds) {
                ClaimUsage usage = new ClaimUsage(held, Optional.of(VM).filter(any -> is.get(10)), is.get(11));
                cases.add(new Case(state, usage, !is.get(9), ClaimPlanner.plan(state, usage, unpermitted)));
            }
        }
        return cases;
    }
}
