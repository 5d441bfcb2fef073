package flows;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.openqa.selenium.json.Json;

/** The selectors and values that steps use. */
final class Values {
    static final Map<String, Object> SETTINGS = new Json().toType(resource("settings.json"), Json.MAP_TYPE);
    private static final Set<String> SECRETS = ConcurrentHashMap.newKeySet();

    private Values() {}

    static String resource(String name) {
        try (InputStream stream = Values.class.getResourceAsStream("/" + name)) {
            return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String environment(String name, String otherwise) {
        String value = System.getenv(name);
        return value == null || value.isEmpty() ? otherwise : value;
    }

    /** Reads an environment variable, and keeps its value out of the messages of checks. */
    static String secret(String name) {
        String value = environment(name, null);
        if (value == null) {
            throw new IllegalStateException("Set the environment variable " + name + ": see README.md");
        }
        SECRETS.add(value);
        return value;
    }

    static String masked(String text) {
        return SECRETS.stream().reduce(text, (rest, value) -> rest.replace(value, "***"));
    }

    /** Makes up a timestamp, uuid, unique_email, random_digits:N or today+N. */
    static String generated(String what) {
        String n = what.replaceFirst("[a-z_]+:?", "");
        return switch (what.replaceFirst("[:+-].*", "")) {
            case "uuid" -> UUID.randomUUID().toString();
            case "unique_email" -> "qa-" + generated("timestamp") + "-" + generated("random_digits:4") + "@example.com";
            case "random_digits" -> new Random().ints(n.isEmpty() ? 5 : Integer.parseInt(n) - 1, 0, 10)
                    .mapToObj(String::valueOf).reduce(String.valueOf(new Random().nextInt(1, 10)), String::concat);
            case "today" -> LocalDate.now().plusDays(n.isEmpty() ? 0 : Integer.parseInt(n)).toString();
            default -> String.valueOf(System.currentTimeMillis());
        };
    }

    /** Selects as a person would: by("button", "Remove", by("row", "Oslo")). page.js has the kinds. */
    static String by(String kind, String name, String within) {
        return (within.isEmpty() ? "qa=" : within + ",") + "[\"" + kind + "\",\"" + inJson(name) + "\"]";
    }

    static String by(String kind, String name) {
        return by(kind, name, "");
    }

    static String by(String kind) {
        return by(kind, "");
    }

    static String byRole(String role, String name, String within) {
        return by("role " + role, name, within);
    }

    static String byRole(String role, String name) {
        return byRole(role, name, "");
    }

    static String inPath(String value) {
        if (value.matches("\\.*")) {
            throw new IllegalArgumentException("A value that is empty or only dots would make it another address");
        }
        return inQuery(value);
    }

    static String inQuery(String value) {
        return URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    }

    static String inJson(String value) {
        String quoted = new Json().toJson(value);
        return quoted.substring(1, quoted.length() - 1);
    }

    static String asJson(String value) {
        return value.matches("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?") ? value : new Json().toJson(value);
    }
}
