import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;

/**
 * Takes a lock's path, then one server address for each contender. For each number of milliseconds on its input it runs
 * a contest that long, and prints a line of JSON with every wait for the lock.
 */
public class CuratorMutex {
  private static final AtomicBoolean isHeld = new AtomicBoolean();

  public static void main(String[] arguments) throws Exception {
    List<InterProcessMutex> contenders = new ArrayList<>();
    for (String address : List.of(arguments).subList(1, arguments.length)) {
      CuratorFramework client = CuratorFrameworkFactory.builder()
          .connectString(address).ensembleTracker(false).retryPolicy(new RetryOneTime(100)).build();
      client.start();
      client.blockUntilConnected();
      contenders.add(new InterProcessMutex(client, arguments[0]));
    }
    ExecutorService threads = Executors.newFixedThreadPool(contenders.size());
    try (Scanner input = new Scanner(System.in)) {
      while (input.hasNextLong()) {
        long endNs = input.nextLong() * 1_000_000 + System.nanoTime();
        List<Callable<List<Long>>> tasks = new ArrayList<>();
        for (InterProcessMutex mutex : contenders) tasks.add(() -> contend(mutex, endNs));
        List<Long> waitsNs = new ArrayList<>();
        long startNs = System.nanoTime();
        for (Future<List<Long>> result : threads.invokeAll(tasks)) waitsNs.addAll(result.get());
        System.out.println("{\"elapsedNs\":" + (System.nanoTime() - startNs) + ",\"waitsNs\":" + waitsNs + "}");
      }
    } catch (Exception failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static List<Long> contend(InterProcessMutex mutex, long endNs) throws Exception {
    List<Long> waitsNs = new ArrayList<>();
    do {
      long askedNs = System.nanoTime();
      mutex.acquire();
      if (isHeld.getAndSet(true)) throw new IllegalStateException("Two contenders hold the lock.");
      waitsNs.add(System.nanoTime() - askedNs);
      isHeld.set(false);
      mutex.release();
    } while (System.nanoTime() < endNs);
    return waitsNs;
  }
}
