namespace BattleSync;

/// <summary>News of one category of the battle data.</summary>
public sealed class DataChange
{
    internal DataChange(string category, Dictionary<string, string> set, string[] removed) => (Category, Set, Removed) = (category, set, removed);

    /// <summary>One of the <see cref="DataCategories"/>, or another. Ignore those that you do not know.</summary>
    public string Category { get; }

    /// <summary>The keys that have new values.</summary>
    public IReadOnlyDictionary<string, string> Set { get; }

    /// <summary>The keys that are gone.</summary>
    public IReadOnlyList<string> Removed { get; }
}

/// <summary>The categories of battle data that the server knows.</summary>
public static class DataCategories
{
    /// <summary>Passed on, in lower case.</summary>
    public const string ModOptions = "ModOptions", MapOptions = "MapOptions", EngineOptions = "EngineOptions";

    /// <summary><c>troop=N</c> lets N of that troop live at once on each side.</summary>
    public const string UnitLimits = "UnitLimits";

    /// <summary><c>allyTeamN=left top right bottom</c>, in metres, is where a side may deploy. Team 0 attacks.</summary>
    public const string StartRects = "StartRects";

    /// <summary>The host's own keys, which the server may restrict.</summary>
    public const string Host = "Host";
}
