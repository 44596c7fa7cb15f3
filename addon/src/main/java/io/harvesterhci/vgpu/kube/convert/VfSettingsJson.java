package io.harvesterhci.vgpu.kube.convert;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.harvesterhci.vgpu.core.passthrough.state.VfSetting;
import java.util.SortedMap;
import java.util.TreeMap;

/** The annotation in which a NIC's object has its VFs' settings: {@code {"0":{"mac":"02:…","trust":true}}}. */
public final class VfSettingsJson {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private VfSettingsJson() {}

    /** By the VF's index. Throws an {@link IllegalArgumentException} that says what is wrong. */
    public static SortedMap<Integer, VfSetting> parse(String text) {
        SortedMap<Integer, VfSetting> settings;
        try {
            settings = JSON.readValue(text, new TypeReference<TreeMap<Integer, VfSetting>>() {});
        } catch (JsonProcessingException e) {
            throw e.getCause() instanceof IllegalArgumentException badValue ? badValue : malformed();
        }
        if (settings == null
                || settings.containsValue(null)
                || !settings.headMap(0).isEmpty()) {
            throw malformed();
        }
        return settings;
    }

    public static String text(SortedMap<Integer, VfSetting> settings) {
        return JSON.valueToTree(settings).toString();
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "expected JSON such as {\"0\":{\"mac\":\"02:00:00:00:00:01\",\"trust\":true}}");
    }
}
