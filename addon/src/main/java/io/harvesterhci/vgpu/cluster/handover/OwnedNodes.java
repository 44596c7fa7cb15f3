package io.harvesterhci.vgpu.cluster.handover;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.common.Selector;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The chart's value {@code ownedNodes}: label selectors, of which any may match. An edit keeps the selectors that a
 * person wrote, and names nodes by their hostname label, so that {@code kubectl get nodes -l} can check each.
 */
public record OwnedNodes(List<Choice> choices) {
    private static final String EVERY_NODE = "*";
    private static final String HOSTNAME = "kubernetes.io/hostname";
    private static final Pattern NAMED =
            Pattern.compile(Pattern.quote(HOSTNAME) + "(?:\\s*==?\\s*|\\s+in\\s*\\()([-.\\w,\\s]+?)\\)?");
    private static final Pattern EXCEPT =
            Pattern.compile("(?:(.*),\\s*)?" + Pattern.quote(HOSTNAME) + "\\s+notin\\s*\\(([^)]+)\\)");

    public static final OwnedNodes NONE = new OwnedNodes(List.of());

    /** Also those that join later. */
    public static final OwnedNodes ALL = parse(List.of(EVERY_NODE));

    /** One selector, and how it was written. */
    public record Choice(String text, Selector selector) {
        public static Choice parse(String text) {
            return new Choice(text, text.equals(EVERY_NODE) ? new Selector(List.of()) : Selector.parse(text));
        }

        /** The hostnames, if it does nothing but name nodes. */
        SortedSet<String> named() {
            Matcher parts = NAMED.matcher(text);
            return parts.matches() && selector.requirements().size() == 1 ? wordsOf(parts.group(1)) : new TreeSet<>();
        }

        /** With a hostname added to the exceptions at its end, or taken out of them. */
        Choice excepting(String hostname, boolean leftOut) {
            Matcher parts = EXCEPT.matcher(text);
            boolean hasExceptions = parts.matches();
            String rest = hasExceptions ? requireNonNullElse(parts.group(1), EVERY_NODE) : text;
            SortedSet<String> exceptions = hasExceptions ? wordsOf(parts.group(2)) : new TreeSet<>();
            if (!(leftOut ? exceptions.add(hostname) : exceptions.remove(hostname))) {
                return this;
            }
            String start = rest.equals(EVERY_NODE) ? "" : rest + ",";
            return parse(exceptions.isEmpty() ? rest : start + listing("notin", exceptions));
        }
    }

    /** Throws {@link IllegalArgumentException} for text that is neither a selector nor {@code *}. */
    public static OwnedNodes parse(List<String> selectors) {
        return new OwnedNodes(
                selectors.stream().map(String::strip).map(Choice::parse).toList());
    }

    /** From the chart's values, where it is absent, text or a list. Empty if the chart would refuse it. */
    public static Optional<OwnedNodes> ofValue(JsonNode value) {
        try {
            if (value.isArray()) {
                return Optional.of(
                        parse(value.valueStream().map(JsonNode::asText).toList()));
            }
            return Optional.of(value.asText("").isEmpty() ? NONE : parse(List.of(value.asText())));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** As it stands in the chart's values. */
    public JsonNode value() {
        List<String> texts = choices.stream().map(Choice::text).toList();
        return Patches.json(texts.size() > 1 ? texts : String.join("", texts));
    }

    public boolean selects(ClusterCache cluster, Node node) {
        return !choices.isEmpty() && matches(labelsOnceOurs(cluster, node));
    }

    /** Selects this node too. */
    public OwnedNodes with(ClusterCache cluster, Node node) {
        Map<String, String> labels = labelsOnceOurs(cluster, node);
        if (matches(labels)) {
            return this;
        }
        List<Choice> edited = new ArrayList<>(choices);
        for (Choice choice : choices) {
            Choice widened = choice.excepting(hostnameOf(node), false);
            if (widened.selector().matches(labels)) {
                edited.set(edited.indexOf(choice), widened);
                return new OwnedNodes(edited);
            }
        }
        SortedSet<String> named = new TreeSet<>(Set.of(hostnameOf(node)));
        choices.forEach(choice -> named.addAll(choice.named()));
        edited.removeIf(choice -> !choice.named().isEmpty());
        edited.add(Choice.parse(listing("in", named)));
        return new OwnedNodes(edited);
    }

    /** Selects this node no longer. */
    public OwnedNodes without(ClusterCache cluster, Node node) {
        Map<String, String> labels = labelsOnceOurs(cluster, node);
        List<Choice> edited = new ArrayList<>();
        for (Choice choice : choices) {
            SortedSet<String> named = choice.named();
            if (!choice.selector().matches(labels)) {
                edited.add(choice);
            } else if (!named.remove(hostnameOf(node))) {
                edited.add(choice.excepting(hostnameOf(node), true));
            } else if (!named.isEmpty()) {
                edited.add(Choice.parse(listing("in", named)));
            }
        }
        return new OwnedNodes(edited);
    }

    private boolean matches(Map<String, String> labels) {
        return choices.stream().anyMatch(choice -> choice.selector().matches(labels));
    }

    /**
     * pcidevices sets the driver label only for the GPUs that it knows, which a T4 is not. And a node must not change
     * hands because we have passed its last GPU through, which takes that label away.
     */
    private static Map<String, String> labelsOnceOurs(ClusterCache cluster, Node node) {
        Map<String, String> labels = new HashMap<>(node.getMetadata().getLabels());
        labels.put(HOSTNAME, hostnameOf(node));
        List<VGPUNode.GpuEntry> gpus = cluster.gpusOn(Metadata.nameOf(node));
        if (Reports.needDriver(gpus) || (!gpus.isEmpty() && cluster.servesPassthrough(Metadata.nameOf(node)))) {
            labels.put(Keys.DRIVER_NEEDED_LABEL, "true");
        }
        return labels;
    }

    private static String hostnameOf(Node node) {
        return node.getMetadata().getLabels().getOrDefault(HOSTNAME, Metadata.nameOf(node));
    }

    private static String listing(String operator, SortedSet<String> hostnames) {
        return HOSTNAME + " " + operator + " (" + String.join(",", hostnames) + ")";
    }

    private static SortedSet<String> wordsOf(String list) {
        return Arrays.stream(list.split(",", -1)).map(String::strip).collect(Collectors.toCollection(TreeSet::new));
    }
}
