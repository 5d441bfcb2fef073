package flows;

import static flows.Values.environment;
import static flows.Values.masked;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.openqa.selenium.Alert;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.UnexpectedAlertBehaviour;
import org.openqa.selenium.UnhandledAlertException;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.support.ui.WebDriverWait;

/** A Chromium with page.js in its pages: waiting, frames and the browser's own dialogs. */
class Browser {
    static final int TIMEOUT_MS = ((Number) Values.SETTINGS.get("timeoutMs")).intValue();
    private static final String SCRIPT = Values.resource("page.js");

    private record Answer(boolean accept, String text) {}

    final ChromeDriver driver;
    private String title = "";
    private Answer answer;
    private boolean answered;

    Browser() {
        ChromeOptions options = new ChromeOptions();
        options.setUnhandledPromptBehaviour(UnexpectedAlertBehaviour.IGNORE);
        options.setPageLoadTimeout(Duration.ofMillis(3L * TIMEOUT_MS));
        Optional.ofNullable(environment("CHROMIUM_PATH", null)).ifPresent(options::setBinary);
        if (environment("HEADED", null) == null) {
            options.addArguments("--headless");
        }
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium does not start as root with it.
        }
        ChromeDriverService.Builder service = new ChromeDriverService.Builder();
        Optional.ofNullable(environment("CHROMEDRIVER_PATH", null)).map(File::new).ifPresent(service::usingDriverExecutable);
        driver = new ChromeDriver(service.build(), options);
        driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", SCRIPT));
        resize(1280, 720);
    }

    final void resize(int width, int height) {
        driver.executeCdpCommand("Emulation.setDeviceMetricsOverride", Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Names the step that follows, for messages. */
    void step(String title) {
        this.title = title;
        System.out.println(title);
    }

    /** Waits for the requests, short timers and changes that the last input set off. */
    void settle(boolean fully) {
        until(2 * TIMEOUT_MS, () -> {
            assertEquals("", call("busy", fully), "Why the page has not settled");
            return true;
        });
        assertEquals(1, driver.getWindowHandles().size(), "Open tabs: these tests follow only one");
    }

    void settle() {
        settle(false);
    }

    /** Sets the answer to the browser's next alert, confirm or prompt. Any other is dismissed. */
    void onDialog(boolean accept, String text) {
        answer = new Answer(accept, text);
        answered = false;
    }

    void onDialog(boolean accept) {
        onDialog(accept, "");
    }

    boolean answeredDialog() {
        answer = null;
        call("forgetDialogs");
        return answered;
    }

    /** Calls a function of page.js in the current frame. */
    @SuppressWarnings("unchecked")
    <T> T call(String name, Object... args) {
        return (T) driver.executeScript(SCRIPT + "; return window.__qa[arguments[0]](...arguments[1])", name, Arrays.asList(args));
    }

    <T> List<T> inFrames(String name, Object... args) {
        List<T> results = new ArrayList<>();
        driver.switchTo().defaultContent();
        enterFrames(() -> !results.add(call(name, args)));
        return results;
    }

    /** Returns the one element that fits, and stays in its frame. */
    WebElement find(String selector) {
        int count = this.<List<WebElement>>inFrames("find", selector).stream().mapToInt(List::size).sum();
        assertEquals(1, count, "Elements that fit " + selector.substring(3));
        List<WebElement> found = new ArrayList<>();
        assertTrue(enterFrames(() -> found.addAll(call("find", selector))), "The element has gone");
        return found.get(0);
    }

    /** Repeats an attempt until it throws nothing. */
    <T> T until(int timeoutMs, Supplier<T> attempt) {
        StringBuilder problem = new StringBuilder();
        try {
            return new WebDriverWait(driver, Duration.ofMillis(timeoutMs), Duration.ofMillis(50)).until(unused -> {
                try {
                    driver.switchTo().defaultContent();
                    return Optional.ofNullable(attempt.get());
                } catch (UnhandledAlertException open) {
                    answerDialog();
                } catch (AssertionError | WebDriverException failure) {
                    problem.replace(0, problem.length(), failure instanceof WebDriverException e ? e.getRawMessage() : failure.getMessage());
                }
                return null;
            }).orElse(null);
        } catch (TimeoutException late) {
            return fail(masked(title + "\n" + problem));
        }
    }

    /** Goes through the current frame and its visible frames, and stops in the first where done is true. */
    private boolean enterFrames(BooleanSupplier done) {
        if (done.getAsBoolean()) {
            return true;
        }
        for (WebElement frame : this.<List<WebElement>>call("frames")) {
            driver.switchTo().frame(frame);
            if (enterFrames(done)) {
                return true;
            }
            driver.switchTo().parentFrame();
        }
        return false;
    }

    private void answerDialog() {
        Alert dialog = driver.switchTo().alert();
        if (answer != null && !answer.text().isEmpty()) {
            dialog.sendKeys(answer.text());
        }
        if (answer != null && answer.accept()) {
            dialog.accept();
        } else {
            dialog.dismiss();
        }
        answered |= answer != null;
        answer = null;
    }
}
