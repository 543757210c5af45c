using System.Threading.Tasks;
using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Campaign;

internal sealed record EntryChange(Wire.Entry Entry, bool IsNew) : Notice;

// The part of the server's tree that the player subscribes to.
internal sealed partial class LobbyLink
{
    private readonly SortedDictionary<string, Wire.Entry> entries = new(StringComparer.Ordinal);

    /// <summary>The requests that still have an effect, oldest first.</summary>
    private readonly List<(string Node, bool Off)> subscriptions = [];

    /// <summary>Entries from before a break. Those that the present state does not mention are gone.</summary>
    private HashSet<string> stale = [];
    private Pair[] shownItems = [];

    /// <summary>Counts the subscriptions that have been made again after a break, and await their answers.</summary>
    private int repeating;

    public IEnumerable<Wire.Entry> EntriesAt(string node) => entries.Values.Where(entry => IsWithin(entry.Path, Clean(node)));

    /// <summary>Needs no gate.</summary>
    public Task Subscribe(string node, bool off) => Do(new Subscribe { Path = node, Off = off }, () =>
    {
        node = Clean(node);
        subscriptions.RemoveAll(old => IsWithin(old.Node, node));
        if (IsCovered(node) == off)
        {
            subscriptions.Add((node, off));
        }
        if (off)
        {
            EntriesAt(node).ToList().ForEach(entry => entries.Remove(entry.Path));
        }
    });

    /// <summary>Needs no gate.</summary>
    public Task ShowItems(Pair[] items) => Do(new ShowItems { Shown = items }, () => shownItems = items);

    private static string Clean(string path) => path.Trim('/', ' ').ToLowerInvariant();

    private static bool IsWithin(string path, string node) =>
        path.StartsWith(node, StringComparison.Ordinal) && (node.Length == 0 || path.Length == node.Length || path[node.Length] == '/');

    private bool IsCovered(string path) => subscriptions.FindLast(old => IsWithin(path, old.Node)) is { Node: not null, Off: false };

    private void OnEntry(Wire.Entry entry)
    {
        if (repeating > 0 && !IsCovered(entry.Path)) // a later one of them stops its news
        {
            return;
        }
        bool known = entries.TryGetValue(entry.Path, out var old);
        stale.Remove(entry.Path);
        if (entry.Gone ? entries.Remove(entry.Path) : !known || !Encode(old!).SequenceEqual(Encode(entry)))
        {
            Notices.Push(new EntryChange(entry, !known));
        }
        if (!entry.Gone)
        {
            entries[entry.Path] = entry;
        }
    }

    private void Resubscribe()
    {
        stale = [.. entries.Keys];
        repeating = subscriptions.Count;
        foreach (var (node, off) in subscriptions)
        {
            Request(new Subscribe { Path = node, Off = off }, (_, _) =>
            {
                repeating--;
                if (repeating == 0 && Failure is null)
                {
                    DropStale();
                }
            });
        }
        if (subscriptions.Count == 0)
        {
            DropStale();
        }
        if (shownItems.Length > 0)
        {
            Request(new ShowItems { Shown = shownItems }, static (_, _) => { });
        }
    }

    private void DropStale() => stale.OrderBy(path => path, StringComparer.Ordinal).ToList().ForEach(path => OnEntry(new Wire.Entry { Path = path, Gone = true }));
}
