package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Reclaimed;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Says why a node's cards cannot serve a VM. */
final class NodeObstacles {
    private static final String FULL = "no GPU has room until a VM stops";

    private final NodeDraft node;
    private final Function<Draft, Finding> standingOf;

    /** Takes the way to each card's standing with its pool. */
    NodeObstacles(NodeDraft node, Function<Draft, Finding> standingOf) {
        this.node = node;
        this.standingOf = standingOf;
    }

    /** Empty if they can. */
    Optional<Obstacle> to(Request request) {
        if (node.withFree(request).isPresent() || node.withNew(request).isPresent()) {
            return Optional.empty();
        }
        for (String type : request.types()) {
            Request part = new Request(
                    "", request.types().stream().filter(type::equals).toList(), null, request.wish());
            if (node.withFree(part).isEmpty() && node.withNew(part).isEmpty()) {
                return Optional.of(toType(type, part));
            }
        }
        return Optional.of(lackOfRoom(request, WaitReason.NO_ROOM.as(FULL)));
    }

    private Obstacle toType(String type, Request request) {
        List<Draft> having = node.cards().stream()
                .filter(card -> CardObstacles.mayServe(card.card, type))
                .toList();
        List<Draft> meant =
                having.stream().filter(card -> isMeantFor(card, type)).toList();
        List<Draft> making = meant.stream()
                .filter(card -> card.cut.onDemand().contains(type))
                .toList();
        if (Reclaimed.is(type)
                && having.stream().noneMatch(card -> card.card.site().lends())) {
            return WaitReason.NOT_LENT.as("lending is switched off, or pcidevices-controller runs there");
        }
        return CardObstacles.outageAmong(cardsOf(meant))
                .or(() -> CardObstacles.unusableAmong(cardsOf(meant), type))
                .or(() -> poolProblemAmong(meant))
                .or(() -> unsuited(request, meant))
                .orElseGet(
                        () -> making.isEmpty() ? noneOnDemand(type, having, meant) : noneMore(type, request, making));
    }

    /** A card that lists no types yet cannot be matched with its pool's. */
    private static boolean isMeantFor(Draft card, String type) {
        return card.card.identity().types().isEmpty()
                || card.cut.types().anyMatch(type::equals)
                || card.card.places().stream().anyMatch(place -> place.asks(type));
    }

    private Optional<Obstacle> poolProblemAmong(List<Draft> cards) {
        for (Draft card : cards) {
            String pool = card.card.settings().pool();
            if (pool != null && card.isPooled() && node.accessTo(card) != NodeDraft.Access.ON_DEMAND) {
                Reason reason = standingOf.apply(card).reason();
                return Optional.of(
                        reason.severity() == Reason.Severity.FAULT
                                ? WaitReason.POOL_NOT_READY.as(
                                        "VGPUPool " + pool + " is held up (" + reason.code() + ")")
                                : WaitReason.GPU_NOT_READY.as("its GPUs are not ready yet (" + reason.code() + ")"));
            }
        }
        return Optional.empty();
    }

    private static Optional<Obstacle> unsuited(Request request, List<Draft> cards) {
        if (cards.isEmpty() || cards.stream().anyMatch(NodeDraft.suits(request))) {
            return Optional.empty();
        }
        boolean tooFar = request.wish().nearNic()
                && cards.stream().noneMatch(card -> card.card.site().nearNic());
        return Optional.of(
                tooFar
                        ? WaitReason.NO_NEAR_NIC.as("no GPU with that type has a healthy RDMA NIC near it")
                        : WaitReason.WAITING_FOR_SPARE.as("no GPU with that type is shareable now"));
    }

    private static Obstacle noneOnDemand(String type, List<Draft> having, List<Draft> meant) {
        String tooFew = "too few " + type + " are free, and ";
        if (Reclaimed.is(type)) {
            return meant.isEmpty()
                    ? WaitReason.NOT_LENT.as("no VGPUPool lends that type")
                    : WaitReason.WAITING_FOR_SPARE.as(tooFew + "no VGPUPool lends more");
        }
        boolean hasRoom = having.stream()
                .anyMatch(card -> card.card.outage().isEmpty() && card.room().count(type) > 0);
        if (hasRoom) {
            return WaitReason.NONE_FREE.as(tooFew + "no VGPUPool makes that type on demand there");
        }
        Obstacle full = WaitReason.NO_ROOM.as(tooFew + "no GPU has room for more");
        return meant.isEmpty() ? CardObstacles.toEnabling(cardsOf(having), type).orElse(full) : full;
    }

    private Obstacle noneMore(String type, Request request, List<Draft> making) {
        if (making.stream().noneMatch(card -> card.cut.allowsMore(type, card.countOf(type)))) {
            return (request.isReclaimed() ? WaitReason.WAITING_FOR_SPARE : WaitReason.NONE_FREE)
                    .as("all the " + type + " that the VGPUPool counts are taken, and it makes no more on demand");
        }
        return lackOfRoom(
                request, CardObstacles.misfitOfAll(cardsOf(making), type).orElse(WaitReason.NO_ROOM.as(FULL)));
    }

    /** Takes what to say if it is other VMs that have the room. */
    private Obstacle lackOfRoom(Request request, Obstacle taken) {
        NodeDraft vacated = node.withoutVms();
        if (vacated.withNew(request).isEmpty()) {
            return WaitReason.NEVER_FITS.as("that would not fit even without other VMs, given the GPUs' size, mode and"
                    + " fixed layout, and any vGPUs that were enabled by hand");
        }
        return request.isReclaimed() ? WaitReason.WAITING_FOR_SPARE.as(FULL) : taken;
    }

    private static List<PoolCard> cardsOf(List<Draft> drafts) {
        return drafts.stream().map(draft -> draft.card).toList();
    }
}
