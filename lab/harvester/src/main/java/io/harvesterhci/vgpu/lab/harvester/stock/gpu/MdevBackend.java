package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Bus;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Permits;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Up to 1.7: a vGPU is an mdev on a VF, with a random UUID. */
public final class MdevBackend implements Backend {
    private static final String TYPES = "mdev_supported_types/";
    private static final Pattern MDEV = Pattern.compile("[0-9a-f]{8}-[-0-9a-f]{27}");

    private final Form form;
    private final LocalNode node;
    private final Permits permits;

    public MdevBackend(Form form, LocalNode node) {
        this.form = form;
        this.node = node;
        this.permits = new Permits(node.cluster());
    }

    @Override
    public boolean supports(PciFunction vf) {
        return vf.has(TYPES);
    }

    @Override
    public Map<String, String> creatableTypes(PciFunction vf) {
        return vf.children(TYPES).stream()
                .filter(id -> !vf.read(TYPES + id + "/available_instances").equals("0"))
                .collect(Collectors.toMap(id -> vf.read(TYPES + id + "/name"), id -> id));
    }

    @Override
    public Optional<Vgpu> find(PciFunction vf, String lastType) {
        return mdevOn(vf);
    }

    @Override
    public void create(ObjectNode device, PciFunction vf, String typeId) {
        vf.write(TYPES + typeId + "/create", UUID.randomUUID().toString());
    }

    @Override
    public void remove(ObjectNode device, PciFunction vf, Vgpu vgpu) {
        vf.write(vgpu.uuid() + "/remove", "1");
    }

    @Override
    public List<Offer> publish(List<PciFunction> functions, Round round) {
        List<Offer> offers = new ArrayList<>();
        for (PciFunction vf : functions) {
            round.attempt(() -> node.find(Kind.VGPU, vf.address())
                    .filter(Json::isEnabled)
                    .flatMap(device -> mdevOn(vf))
                    .ifPresent(mdev -> {
                        String resource = form.resourceName(mdev.type());
                        offers.add(
                                Offer.ofVfio(Bus.MDEV, resource, mdev.uuid(), vf.link(mdev.uuid() + "/iommu_group")));
                        permits.addMdev(mdev.type(), resource);
                    }));
        }
        return offers;
    }

    private static Optional<Vgpu> mdevOn(PciFunction vf) {
        return vf.children(".").stream()
                .filter(MDEV.asMatchPredicate())
                .findFirst()
                .map(uuid -> new Vgpu(uuid, vf.read(uuid + "/mdev_type/name")));
    }
}
