using BattleSync.Wire;

namespace BattleSync.Links;

/// <summary>Small steps between messages and what the game sees. None throws at anything that a server can send.</summary>
internal static class Conversions
{
    public static TResult[] Map<T, TResult>(this IEnumerable<T> items, Func<T, TResult> convert) => [.. items.Select(convert)];

    public static bool AddIfNew<TKey, TValue>(this IDictionary<TKey, TValue> dictionary, TKey key, TValue value)
    {
        if (dictionary.ContainsKey(key))
        {
            return false;
        }
        dictionary[key] = value;
        return true;
    }

    public static TValue? Find<TKey, TValue>(this IDictionary<TKey, TValue> dictionary, TKey key) where TValue : class =>
        dictionary.TryGetValue(key, out var value) ? value : null;

    public static Pair[] ToPairs(this IEnumerable<KeyValuePair<string, string>> values) =>
        values.OrderBy(pair => pair.Key, StringComparer.Ordinal).Map(pair => new Pair { Key = pair.Key, Value = pair.Value });

    public static Dictionary<string, string> ToDictionary(this Pair[] pairs)
    {
        var values = new Dictionary<string, string>();
        Array.ForEach(pairs, pair => values[pair.Key] = pair.Value);
        return values;
    }

    public static DateTimeOffset TimeOf(long unixMs) =>
        DateTimeOffset.FromUnixTimeMilliseconds(Math.Min(Math.Max(unixMs, 0), DateTimeOffset.MaxValue.ToUnixTimeMilliseconds()));
}
