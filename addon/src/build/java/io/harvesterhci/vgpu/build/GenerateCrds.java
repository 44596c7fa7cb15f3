package io.harvesterhci.vgpu.build;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.schema.SchemaKeywords;
import io.harvesterhci.vgpu.kube.runtime.CrdInstaller;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Writes the CRDs of the api classes into a folder, as a step of the build. It calls fabric8's generator itself because
 * that generator's Maven plugin takes no post-processor, and would sort the printer columns by their paths.
 */
public final class GenerateCrds implements CRDPostProcessor {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    /** fabric8's Condition class has no annotations for the generator. */
    private static final String CONDITION = """
            type: object
            required: [type, status]
            properties:
              type: {type: string}
              status: {type: string}
              reason: {type: string}
              message: {type: string}
              observedGeneration: {type: integer, format: int64}
              lastTransitionTime: {type: string, format: date-time}
            """;

    private final Class<? extends HasMetadata> kind;

    private GenerateCrds(Class<? extends HasMetadata> kind) {
        this.kind = kind;
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        for (Class<? extends HasMetadata> kind : CrdInstaller.kinds(true)) {
            new CRDGenerator()
                    .customResourceClasses(kind)
                    .withPostProcessor(new GenerateCrds(kind))
                    .withOutput(new CRDGenerator.AbstractCRDOutput<OutputStream>() {
                        @Override
                        protected OutputStream createStreamFor(String crdName) throws IOException {
                            return Files.newOutputStream(folder.resolve(HasMetadata.getPlural(kind) + ".yaml"));
                        }
                    })
                    .generate();
        }
    }

    @Override
    public HasMetadata process(HasMetadata crd, String crdVersion) {
        CustomResourceDefinitionVersion version =
                ((CustomResourceDefinition) crd).getSpec().getVersions().get(0);
        List<String> columns = Arrays.stream(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        version.getAdditionalPrinterColumns().sort(Comparator.comparing(column -> columns.indexOf(column.getName())));

        ObjectNode schema = YAML.convertValue(version.getSchema().getOpenAPIV3Schema(), ObjectNode.class);
        Type[] specAndStatus = ((ParameterizedType) kind.getGenericSuperclass()).getActualTypeArguments();
        completePart(schema.withObject("/properties"), "spec", specAndStatus[0]);
        completePart(schema.withObject("/properties"), "status", specAndStatus[1]);
        addKeywords(schema, kind);
        version.getSchema().setOpenAPIV3Schema(YAML.convertValue(schema, JSONSchemaProps.class));
        return crd;
    }

    private void completePart(ObjectNode parts, String name, Type type) {
        if (type == Void.class) {
            parts.remove(name);
        } else {
            complete(parts.withObjectProperty(name), type);
        }
    }

    /** Adds to the schema of a type what the generator cannot know. */
    private void complete(ObjectNode schema, Type type) {
        if (type instanceof ParameterizedType collection) {
            Type[] arguments = collection.getActualTypeArguments();
            Type element = arguments[arguments.length - 1];
            if (element == Condition.class) {
                schema.setAll(parse(SchemaKeywords.KEYED_BY_TYPE));
                schema.set("items", parse(CONDITION));
            } else {
                allowNullAsHarvesterDoes(schema);
                complete(schema.withObjectProperty(schema.has("items") ? "items" : "additionalProperties"), element);
            }
        } else if (type instanceof Class<?> record && record.isRecord()) {
            completeFields(schema, record);
        } else if (type == String.class) {
            allowNullAsHarvesterDoes(schema);
        }
    }

    /** Also puts the fields back in the record's order, in which error messages list them. */
    private void completeFields(ObjectNode schema, Class<?> record) {
        JsonNode sorted = schema.remove("properties");
        List<String> required =
                schema.path("required").valueStream().map(JsonNode::asText).toList();
        ArrayNode requiredInOrder = schema.putArray("required");
        for (RecordComponent component : record.getRecordComponents()) {
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            String name = renamed == null ? component.getName() : renamed.value();
            ObjectNode field = (ObjectNode) sorted.required(name);
            complete(field, component.getGenericType());
            addKeywords(field, component);
            schema.withObject("/properties").set(name, field);
            if (required.contains(name)) {
                requiredInOrder.add(name);
            }
        }
    }

    /** In Harvester's own schemas every string, list and map may be null. */
    private void allowNullAsHarvesterDoes(ObjectNode schema) {
        if (!CrdInstaller.OWN_KINDS.contains(kind)) {
            schema.put("nullable", true);
        }
    }

    private static void addKeywords(ObjectNode schema, AnnotatedElement source) {
        SchemaKeywords keywords = source.getAnnotation(SchemaKeywords.class);
        if (keywords != null) {
            schema.setAll(parse(keywords.value()));
        }
    }

    /** Without the document marker, a text that starts with a brace would be read as JSON. */
    private static ObjectNode parse(String yaml) {
        return YAML.unmarshal("---\n" + yaml, ObjectNode.class);
    }
}
