import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jetbrains.kotlin.cli.common.CLICompiler;
import org.jetbrains.kotlin.cli.js.K2JSCompiler;
import org.jetbrains.kotlin.cli.js.KotlinWasmCompiler;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;
import org.jetbrains.kotlin.cli.metadata.KotlinMetadataCompiler;

/** Runs Kotlin compilations in one JVM, because a cold compiler takes many times as long. */
final class CompileServer {
  private CompileServer() {}

  /** Reads lines of a platform and its tab-separated arguments. Prints messages, then a status. */
  public static void main(String[] arguments) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String request = requests.readLine(); request != null; request = requests.readLine()) {
      String[] fields = request.split("\t");
      var status = compiler(fields[0]).exec(System.out, Arrays.copyOfRange(fields, 1, fields.length));
      System.out.println("done " + status);
    }
  }

  private static CLICompiler<?> compiler(String platform) {
    return switch (platform) {
      case "jvm" -> new K2JVMCompiler();
      case "js" -> new K2JSCompiler();
      case "wasmJs", "wasmWasi" -> new KotlinWasmCompiler();
      default -> new KotlinMetadataCompiler();
    };
  }
}
