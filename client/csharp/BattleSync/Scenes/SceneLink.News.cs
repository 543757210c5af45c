using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Where each message goes, and what is kept of the scene besides its agents and objects.
internal sealed partial class SceneLink
{
    private readonly List<Message> unpacked = [];

    public Wire.Stage Stage { get; private set; } = new();

    public SortedDictionary<uint, Wire.Member> Members { get; } = [];

    public SortedDictionary<ushort, Wire.Party> Parties { get; } = [];

    public SortedDictionary<uint, Wire.Drop> Drops { get; } = [];

    public BattleData Data { get; } = new();

    protected override void OnMessage(Message message)
    {
        switch (message)
        {
            case Batch batch: OnBatch(batch); break;
            case Damage damage: OnDamage(damage); break;
            case Wire.Action action: OnAction(action); break;
            case Command or Undelivered or Unspawned: Notices.Push(new Heard(message)); break;
            case Spawned spawned: OnSpawned(spawned); break;
            case Visuals visuals: OnVisuals(visuals); break;
            case Removed removed: Array.ForEach(removed.Agents, index => Remove(index, (Fate)removed.Fate, removed.Blow)); break;
            case Fielded fielded: OnFielded(fielded); break;
            case Lent lent: OnLent(lent); break;
            case Proposed proposal: OnProposed(proposal); break;
            case Muster call: OnMuster(call); break;
            case Mount mount: OnMount(mount); break;
            case Correction correction: OnCorrection(correction, Subject.Move); break;
            case Relocated answer: OnRelocated(answer); break;
            case Equip equip: OnEquip(equip); break;
            case Wire.TimeScale time: OnTimeScale(time); break;
            case Wire.Refusal refusal: OnRefusal(refusal); break;
            case Foci others: foci = others.Points; break;
            case Wire.Stage stage: OnStage(stage); break;
            case Wire.Member member: OnMember(member); break;
            case Wire.Party party: OnParty(party); break;
            case Wire.Object thing: OnObject(thing); break;
            case Wire.Drop drop: OnDrop(drop); break;
            case PickUp pickUp: OnPickUp(pickUp); break;
            case Wire.DataChange change when Data.Apply(change) is { } news: Notices.Push(new DataNews(news)); break;
            case Wire.ModMessage modMessage: OnModMessage(modMessage); break;
            case Resumed resumed: OnResumed(resumed); break;
            case CaughtUp caughtUp: OnCaughtUp(caughtUp); break;
            case Result result: EndWith(result); break;
        }
    }

    private void OnBatch(Batch batch)
    {
        if (Batches.TryUnpack(batch, unpacked))
        {
            unpacked.ForEach(OnMessage);
            unpacked.Clear();
        }
    }

    private void OnStage(Wire.Stage stage)
    {
        unconfirmedMembers.ToList().ForEach(id => OnMember(Members[id] with { Presence = (byte)Presence.Left }));
        if (Stage.Alone && !stage.Alone)
        {
            SampleAtRest();
        }
        if (Stage.Alone != stage.Alone || Stage.Phase != stage.Phase)
        {
            ExcuseStall();
        }
        if (Stage != stage)
        {
            Notices.Push(new Heard(Stage = stage));
        }
    }

    private void OnMember(Wire.Member member)
    {
        unconfirmedMembers.Remove(member.Id);
        if (member != Members.Find(member.Id))
        {
            Notices.Push(new Heard(Members[member.Id] = member));
        }
        if ((Presence)member.Presence is Presence.Left or Presence.Dropped)
        {
            Members.Remove(member.Id);
        }
    }

    private void OnDrop(Wire.Drop drop)
    {
        unconfirmed?.Drops.Remove(drop.Id);
        if (!Drops.AddIfNew(drop.Id, drop))
        {
            Drops[drop.Id] = drop; // its deck may have gone
            return;
        }
        if (drop.By == Self)
        {
            SettleDrop();
        }
        if (drop.Slot is > 0 and <= Limits.MaxWeapons)
        {
            Rearm(drop.Agent, drop.Slot - 1, default);
        }
        Notices.Push(new Heard(drop));
    }

    private void OnPickUp(PickUp pickUp)
    {
        unconfirmed?.Drops.Remove(pickUp.Id);
        if (Drops.Find(pickUp.Id) is not { } drop)
        {
            return;
        }
        Drops.Remove(pickUp.Id);
        if (pickUp.By == Self)
        {
            reaching.Remove(pickUp.Id);
        }
        if (pickUp.By != 0 && pickUp.Slot < Limits.MaxWeapons && drop.Weapon != new Wire.Weapon())
        {
            Rearm(pickUp.Agent, pickUp.Slot, Weapon.Of(drop.Weapon));
        }
        Notices.Push(new DropTaken(drop, pickUp));
    }

    /// <summary>An unreliable message that has overtaken the announcement of its agents is dropped.</summary>
    private void OnModMessage(Wire.ModMessage modMessage)
    {
        ModMessages += modMessage.Unreliable ? 0 : 1;
        if (!modMessage.Unreliable || modMessage.Agents.All(index => index < nextIndex || Announced(index) is not null))
        {
            Notices.Push(new Heard(modMessage));
        }
    }
}
