using BattleSync.Links;

namespace BattleSync;

/// <summary>The places and the battlefields of a campaign. For each part that is empty, the server's own applies.</summary>
public sealed class World
{
    /// <summary>What players can visit.</summary>
    public IList<Place> Places { get; } = [];

    /// <summary>The scenes for the battles at each location.</summary>
    public IDictionary<string, string[]> ScenesByLocation { get; } = new Dictionary<string, string[]>();

    /// <summary>The scenes for the battles elsewhere, by terrain. That of "default" serves all others.</summary>
    public IDictionary<string, string[]> ScenesByTerrain { get; } = new Dictionary<string, string[]>();

    internal Wire.World ToWire() => new()
    {
        Places = Places.Map(place => new Wire.Place { Location = place.Location, Name = place.Name, Scene = place.Scene, Combat = place.HasCombat }),
        Locations = ScenesByLocation.Map(Battlefields),
        Terrains = ScenesByTerrain.Map(Battlefields),
    };

    private static Wire.Battlefields Battlefields(KeyValuePair<string, string[]> named) => new() { Name = named.Key, Scenes = named.Value };
}

/// <summary>Somewhere that players can visit, such as Sargot's arena.</summary>
public sealed class Place
{
    /// <summary>Describes a place for a <see cref="World"/>.</summary>
    public Place(string location, string name, string scene, bool hasCombat = false) => (Location, Name, Scene, HasCombat) = (location, name, scene, hasCombat);

    internal Place(Wire.PlaceInfo wire) : this(wire.Place.Location, wire.Place.Name, wire.Place.Scene, wire.Place.Combat) =>
        (Battle, Visitors) = (new BattleId(wire.Battle), wire.Visitors.Map(id => new ClientId(id)));

    /// <summary>The settlement.</summary>
    public string Location { get; }

    /// <summary>What it is there.</summary>
    public string Name { get; }

    /// <summary>The ID of the scene to load.</summary>
    public string Scene { get; }

    /// <summary>Whether visitors can hurt each other.</summary>
    public bool HasCombat { get; }

    /// <summary>What to spectate it by, while it has visitors.</summary>
    public BattleId Battle { get; }

    /// <summary>Who is there.</summary>
    public IReadOnlyList<ClientId> Visitors { get; } = [];
}
