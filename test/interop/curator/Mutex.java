import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;

/** Takes the mutex at /mutex. "count N" adds one to /count N times, with no guard but the mutex. */
public class Mutex {
  public static void main(String[] args) throws Exception {
    var client = Program.connect(args[0]);
    var mutex = new InterProcessMutex(client, "/mutex");
    Program.serve(command -> {
      if (command.equals("try")) {
        System.out.println(mutex.acquire(0, TimeUnit.SECONDS) ? "held" : "busy");
      } else if (command.equals("release")) {
        mutex.release();
        System.out.println("released");
      } else {
        for (int left = Integer.parseInt(command.split(" ")[1]); left > 0; left--) {
          mutex.acquire();
          int count = Integer.parseInt(new String(client.getData().forPath("/count"))) + 1;
          client.setData().forPath("/count", String.valueOf(count).getBytes());
          mutex.release();
          System.out.println(count);
        }
        System.out.println("done");
      }
    });
  }
}
