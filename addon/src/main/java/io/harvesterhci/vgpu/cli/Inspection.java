package io.harvesterhci.vgpu.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.harvesterhci.vgpu.model.Diagnosis;
import io.harvesterhci.vgpu.model.DriverView;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu inspect}. Its fields are part of the API; unknown values are null, never left out. */
record Inspection(List<Card> gpus) {
    record Card(
            String address,
            @Nullable String pciId,
            @Nullable Integer numaNode,
            @Nullable String driver,
            @JsonProperty("interface") @Nullable String hostInterface,
            @Nullable String problem,
            @Nullable String reason,
            List<Place> slots) {}

    record Place(
            String address,
            @Nullable Integer number,
            @Nullable String type,
            @Nullable String deviceId,
            @Nullable String resourceName,
            List<String> creatable,
            @Nullable String problem,
            @Nullable String reason) {
        String label() {
            return number == null ? address : address + " slot " + number;
        }
    }

    static Inspection of(List<Gpu> gpus) {
        return new Inspection(gpus.stream().map(Inspection::card).toList());
    }

    private static Card card(Gpu gpu) {
        Optional<Finding> problem = Diagnosis.of(gpu, DriverView.UNASKED);
        return new Card(
                gpu.address().toString(),
                gpu.pciId(),
                gpu.numaNode(),
                gpu.driver(),
                gpu.hostInterface() == null ? null : gpu.hostInterface().code(),
                problem.map(Finding::message).orElse(null),
                problem.map(found -> found.reason().code()).orElse(null),
                gpu.slots().stream().map(Inspection::place).toList());
    }

    private static Place place(Slot slot) {
        Optional<VgpuIdentity> vgpu = Optional.ofNullable(slot.vgpu()).map(Vgpu::identity);
        Optional<Finding> problem = Optional.ofNullable(slot.problem());
        return new Place(
                slot.address().function().toString(),
                slot.address().number(),
                vgpu.map(VgpuIdentity::typeName).orElse(null),
                vgpu.map(VgpuIdentity::deviceId)
                        .orElse(slot.isUnnamed() ? slot.address().toString() : null),
                vgpu.map(VgpuIdentity::resourceName).orElse(null),
                slot.creatable().stream().map(VgpuType::name).toList(),
                problem.map(Finding::message).orElse(null),
                problem.map(found -> found.reason().code()).orElse(null));
    }
}
