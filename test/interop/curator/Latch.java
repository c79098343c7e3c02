import org.apache.curator.framework.recipes.leader.LeaderLatch;

/** Stands for election at /latch, by the name in its second argument. */
public class Latch {
  public static void main(String[] args) throws Exception {
    var latch = new LeaderLatch(Program.connect(args[0]), "/latch", args[1]);
    latch.start();
    Program.serve(command -> {
      if (command.equals("await")) {
        latch.await();
        System.out.println("leading");
      } else {
        System.out.println(latch.hasLeadership() ? "leading" : "following " + latch.getLeader().getId());
      }
    });
  }
}
