import java.util.stream.Collectors;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.nodes.PersistentNode;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;

/** Registers under /services by the name in its second argument, and prints the members whenever they change. */
public class Registry {
  public static void main(String[] args) throws Exception {
    var client = Program.connect(args[0]);
    var cache = CuratorCache.build(client, "/services");
    cache.listenable().addListener((type, before, after) -> System.out.println(cache.stream()
        .map(ChildData::getPath)
        .filter(path -> !path.equals("/services"))
        .map(ZKPaths::getNodeFromPath)
        .sorted()
        .collect(Collectors.joining(","))));
    cache.start();
    new PersistentNode(client, CreateMode.EPHEMERAL, false, "/services/" + args[1], new byte[0]).start();
    Program.serve(command -> {});
  }
}
