using BattleSync.Links;
using Values = System.Collections.Generic.Dictionary<string, string>;

namespace BattleSync.Scenes;

/// <summary>A scene's battle data, by category and key. Its changes return what is news in them.</summary>
internal sealed class BattleData
{
    private readonly SortedDictionary<string, Values> categories = new(StringComparer.Ordinal);

    public string[] Categories => [.. categories.Keys];

    /// <summary>Returns one change for each category. A key that was set and removed unseen is only removed, once.</summary>
    public static IEnumerable<DataChange> Merge(IEnumerable<DataChange> changes)
    {
        foreach (var category in changes.GroupBy(change => change.Category))
        {
            var (set, removed) = (new Values(), new SortedSet<string>(StringComparer.Ordinal));
            foreach (var change in category)
            {
                foreach (string key in change.Removed)
                {
                    set.Remove(key);
                    removed.Add(key);
                }
                foreach (var pair in change.Set)
                {
                    set[pair.Key] = pair.Value;
                    removed.Remove(pair.Key);
                }
            }
            yield return new DataChange(category.Key, set, [.. removed]);
        }
    }

    public Values Copy(string category) => new(categories.Find(category) ?? []);

    public void Clear() => categories.Clear();

    public DataChange? Apply(Wire.DataChange change)
    {
        var values = categories[change.Category] = categories.Find(change.Category) ?? [];
        string[] doomed = !change.Remove ? [] : change.Keys.Length > 0 ? change.Keys : [.. values.Keys];
        string[] removed = [.. doomed.Where(values.Remove).OrderBy(key => key, StringComparer.Ordinal)];
        var set = new Values();
        foreach (var pair in change.Pairs.Where(pair => values.Find(pair.Key) != pair.Value))
        {
            values[pair.Key] = set[pair.Key] = pair.Value;
        }
        if (values.Count == 0)
        {
            categories.Remove(change.Category);
        }
        return set.Count + removed.Length > 0 ? new DataChange(change.Category, set, removed) : null;
    }

    public DataChange[] Replace(Wire.DataChange[] present)
    {
        var stays = present.SelectMany(change => change.Pairs, (change, pair) => (change.Category, pair.Key)).ToLookup(key => key.Category, key => key.Key);
        var removals = categories
            .Map(category => new Wire.DataChange { Category = category.Key, Remove = true, Keys = [.. category.Value.Keys.Except(stays[category.Key])] })
            .Where(removal => removal.Keys.Length > 0);
        return [.. present.Concat(removals).Select(Apply).OfType<DataChange>()];
    }
}
