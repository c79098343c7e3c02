import org.apache.curator.framework.recipes.cache.CuratorCache;

/** Prints each change under /config. */
public class ConfigCache {
  public static void main(String[] args) throws Exception {
    var cache = CuratorCache.build(Program.connect(args[0]), "/config");
    cache.listenable().addListener((type, before, after) -> System.out.println(
        after == null ? before.getPath() + " gone" : after.getPath() + "=" + new String(after.getData())));
    cache.start();
    Program.serve(command -> {});
  }
}
