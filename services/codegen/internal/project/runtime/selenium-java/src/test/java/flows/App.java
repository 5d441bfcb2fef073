package flows;

import static flows.Values.by;
import static flows.Values.environment;
import static flows.Values.masked;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.support.ui.Select;

/** The application under test: what steps do to it, and what they check. */
final class App extends Browser implements AutoCloseable {
    private static final Map<String, String> KEPT = new HashMap<>();

    private final List<String> failures = new ArrayList<>();
    private String base = environment("BASE_URL", (String) Values.SETTINGS.get("baseUrl"));
    private Map<String, Object> response;

    @Override
    public void close() {
        try {
            // quit ends only the process that it started, which may be a script around the browser.
            driver.executeCdpCommand("Browser.close", Map.of());
        } catch (WebDriverException gone) {
            // It may close before it has answered.
        }
        driver.quit();
    }

    void useBase(String url) {
        base = environment("BASE_URL", url);
    }

    void open(String path) {
        driver.get(call("resolve", base, path));
        settle();
        assertEquals("", call("unfit"), "Opening " + masked(path));
    }

    void click(String selector) {
        act(selector, this::click);
    }

    void doubleClick(String selector) {
        act(selector, element -> new Actions(driver).doubleClick(element).perform());
    }

    void rightClick(String selector) {
        act(selector, element -> new Actions(driver).contextClick(element).perform());
    }

    void hover(String selector) {
        act(selector, element -> new Actions(driver).moveToElement(element).perform());
    }

    void drag(String selector, String destination) {
        act(selector, element -> new Actions(driver).dragAndDrop(element, find(destination)).perform());
    }

    void focus(String selector) {
        act(selector, element -> driver.executeScript("arguments[0].focus()", element));
    }

    void scrollTo(String selector) {
        act(selector, element -> new Actions(driver).scrollToElement(element).perform());
    }

    void scroll(String direction, int pixels) {
        call("scroll", direction, pixels);
    }

    void fill(String selector, String text) {
        act(selector, field -> {
            boolean typed = call("beginTyping", field, text);
            if (typed && text.isEmpty()) {
                field.sendKeys(Keys.DELETE);
            } else if (typed) { // sendKeys would press Enter for a line end, and cannot type every character.
                driver.executeCdpCommand("Input.insertText", Map.of("text", text));
            }
        });
    }

    void check(String selector) {
        setChecked(selector, true);
    }

    void uncheck(String selector) {
        setChecked(selector, false);
    }

    void choose(String selector, String option) {
        Long index = until(TIMEOUT_MS, () -> call("optionIndex", find(selector), option));
        if (index != null) {
            act(selector, dropdown -> new Select(dropdown).getOptions().get(index.intValue()).click());
        } else {
            click(selector);
            click(by("option", option));
        }
    }

    /** Takes a key or a chord, such as "Enter" or "Control+a". */
    void press(String chord) {
        List<CharSequence> keys = Arrays.stream(chord.split("\\+")).<CharSequence>map(key -> key.length() == 1 ? key : Keys.valueOf(call("keyName", key))).toList();
        Actions actions = new Actions(driver);
        keys.forEach(actions::keyDown);
        keys.forEach(actions::keyUp);
        actions.perform();
        settle();
    }

    /** Only for a step that says how long to wait. */
    void pause(int milliseconds) throws InterruptedException {
        Thread.sleep(milliseconds);
    }

    void screenshot() throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(folder.resolve(Values.generated("timestamp") + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    /** Waits for a check to hold, and returns what it saw. */
    String verify(String selector, String verb, String want, int timeoutMs) {
        if (timeoutMs == 0) {
            settle(call("needsRest", selector, verb));
        }
        return until(timeoutMs == 0 ? TIMEOUT_MS : timeoutMs, () -> {
            Map<String, Object> verdict = judge(selector, verb, want);
            String seen = (String) verdict.get("seen");
            assertTrue((Boolean) verdict.get("holds"), "Expected that %s %s '%s', but saw '%.500s'".formatted(selector.substring(3), verb, want, masked(seen)));
            return seen;
        });
    }

    String verify(String selector, String verb, String want) {
        return verify(selector, verb, want, 0);
    }

    String verify(String selector, String verb) {
        return verify(selector, verb, "");
    }

    void verifySoftly(String selector, String verb, String want, int timeoutMs) {
        try {
            verify(selector, verb, want, timeoutMs);
        } catch (AssertionError failure) {
            failures.add(failure.getMessage());
        }
    }

    void verifySoftly(String selector, String verb, String want) {
        verifySoftly(selector, verb, want, 0);
    }

    void verifySoftly(String selector, String verb) {
        verifySoftly(selector, verb, "");
    }

    void assertSoftChecks() {
        assertEquals(List.of(), failures);
    }

    /** Judges a condition once, on a settled page. */
    boolean holds(String selector, String verb, String want) {
        settle(true);
        return (Boolean) until(TIMEOUT_MS, () -> judge(selector, verb, want)).get("holds");
    }

    boolean holds(String selector, String verb) {
        return holds(selector, verb, "");
    }

    String read(String selector) {
        return verify(selector, "can be read");
    }

    void send(String method, String path) throws IOException, InterruptedException {
        send(method, path, "");
    }

    @SuppressWarnings("unchecked")
    void send(String method, String path, String body, String... headers) throws IOException, InterruptedException {
        String url = call("resolve", base, path);
        var jar = (List<Map<String, Object>>) driver.executeCdpCommand("Network.getCookies", Map.of("urls", List.of(url))).get("cookies");
        List<String> lines = new ArrayList<>(List.of(headers));
        if (!jar.isEmpty()) {
            lines.add(0, jar.stream().map(cookie -> cookie.get("name") + "=" + cookie.get("value")).collect(Collectors.joining("; ", "Cookie: ", "")));
        }
        for (String line : fetch(method, url, body, lines).headers().allValues("Set-Cookie")) {
            driver.executeCdpCommand("Network.setCookie", call("cookie", url, line));
        }
    }

    void sendWithoutCookies(String method, String path) throws IOException, InterruptedException {
        sendWithoutCookies(method, path, "");
    }

    void sendWithoutCookies(String method, String path, String body, String... headers) throws IOException, InterruptedException {
        fetch(method, call("resolve", base, path), body, List.of(headers));
    }

    /** Hands a value on from a file's set-up to its tests. */
    void keep(String name, String value) {
        KEPT.put(name, value);
    }

    String kept(String name) {
        return KEPT.getOrDefault(name, "");
    }

    boolean notExported(String reason) {
        return fail("NOT EXPORTED: " + reason);
    }

    private void act(String selector, Consumer<WebElement> action) {
        until(TIMEOUT_MS, () -> {
            action.accept(find(selector));
            return true;
        });
        settle();
    }

    private void click(WebElement element) {
        assertTrue(element.isEnabled() && !"true".equals(element.getDomAttribute("aria-disabled")), "The element is disabled");
        this.<WebElement>call("handle", element).click();
    }

    private void setChecked(String selector, Boolean on) {
        act(selector, box -> {
            if (!on.equals(call("isOn", box))) {
                click(box);
            }
        });
        // A row that leaves its list once it is ticked has nothing left to ask.
        for (WebElement box : this.<List<WebElement>>call("find", selector)) {
            assertTrue(on.equals(call("isOn", box)), "Clicking did not change its state");
        }
    }

    private Map<String, Object> judge(String selector, String verb, String want) {
        return call("judge", inFrames("look", selector, verb, want), selector, verb, want, base, response);
    }

    private HttpResponse<String> fetch(String method, String url, String body, List<String> headers) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url.replace(" ", "%20")))
                .version(HttpClient.Version.HTTP_1_1).timeout(Duration.ofMillis(TIMEOUT_MS)).method(method, HttpRequest.BodyPublishers.ofString(body));
        headers.stream().map(line -> line.split(": ", 2)).forEach(header -> request.setHeader(header[0], header[1]));
        HttpResponse<String> answer = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        Map<String, String> named = new HashMap<>();
        answer.headers().map().forEach((name, values) -> named.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
        response = Map.of("status", answer.statusCode(), "headers", named, "body", answer.body());
        return answer;
    }
}
