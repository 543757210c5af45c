using BattleSync.Motion;
using BattleSync.Scenes;

namespace BattleSync.Agents;

/// <summary>
/// The agents that somebody else simulates. All that a frame needs of them lies in one array, because between
/// frames the processor's caches go cold, and visiting each agent's objects would cost more than all else.
/// </summary>
internal sealed class View<TAgent> where TAgent : class
{
    private Row[] rows = new Row[64];
    private int count;

    public void Add(Listing<TAgent> listing, MirrorAgent mirror)
    {
        if (count == rows.Length)
        {
            Array.Resize(ref rows, 2 * count);
        }
        listing.Row = count;
        rows[count++] = new Row { Listing = listing, Agent = listing.Agent, Mirror = mirror };
    }

    public void Remove(Listing<TAgent> listing)
    {
        rows[listing.Row] = rows[--count];
        rows[listing.Row].Listing.Row = listing.Row;
        rows[count] = default;
    }

    /// <summary>Returns where the game was last told to show an agent, if it has been. Later samples may say otherwise of that moment.</summary>
    public ShownSpot? FindShown(Listing<TAgent> listing) => listing.Row >= 0 ? rows[listing.Row].Shown : null;

    /// <summary>Needs the gate.</summary>
    public void Refresh(uint tick, SceneLink link)
    {
        var changed = link.Changed;
        for (int i = 0; i < count; i++)
        {
            ref var row = ref rows[i];
            if (!row.Curve.Covers(tick) || changed.Contains(row.Index) || changed.Contains(row.MountIndex))
            {
                row.Mirror.FitCurve(tick, ref row.Curve);
                (row.Index, row.MountIndex) = (row.Mirror.Index, (row.Mirror.LastMount ?? row.Mirror).Index);
            }
            if (row.Curve.DeckNumber != 0 && row.Deck?.Number != row.Curve.DeckNumber)
            {
                row.Deck = link.FindDeck(row.Curve.DeckNumber);
            }
        }
        changed.Clear();
    }

    public void Show(Moment at, BattleHandler<TAgent> handler)
    {
        Pose pose = default;
        for (int i = 0; i < count; i++)
        {
            ref var row = ref rows[i];
            row.Curve.Evaluate(at, ref pose);
            if (pose.DeckNumber == 0)
            {
                row.Shown = new ShownSpot(pose.Position, DeckNumber: 0);
                handler.Show(row.Agent, in pose);
            }
            else if (row.Deck is { } deck) // one who has stepped onto a deck that has not been announced waits where he was
            {
                var inScene = deck.ToScene(pose);
                row.Shown = new ShownSpot(inScene.Position, pose.DeckNumber);
                handler.Show(row.Agent, in inScene);
            }
        }
    }

    private struct Row
    {
        public Listing<TAgent> Listing;
        public TAgent Agent;
        public MirrorAgent Mirror;
        public MirrorObject? Deck;
        public uint Index, MountIndex;
        public Curve Curve;
        public ShownSpot? Shown;
    }
}
