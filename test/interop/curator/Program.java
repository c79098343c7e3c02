import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryForever;

/** What the programs share. Each takes a connect string, obeys lines on stdin, and reports on stdout. */
final class Program {
  private static final int SESSION_TIMEOUT_MS = 4000;

  interface Handler {
    void obey(String command) throws Exception;
  }

  static CuratorFramework connect(String connectString) throws InterruptedException {
    var client =
        CuratorFrameworkFactory.newClient(connectString, SESSION_TIMEOUT_MS, SESSION_TIMEOUT_MS, new RetryForever(50));
    client.start();
    client.blockUntilConnected();
    return client;
  }

  static void serve(Handler handler) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (var line = input.readLine(); line != null; line = input.readLine()) handler.obey(line);
    System.exit(0);
  }
}
