using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// What agents have in their slots. The game has the last word on a slot of its own agent's that it has changed, except on a shield's health.
internal sealed partial class SceneLink
{
    /// <summary>Takes the game's word, and returns what the slot then has.</summary>
    public Weapon Equip(Mover mover, int slot, Weapon weapon)
    {
        var held = mover.Agent.WeaponIn(slot);
        weapon = weapon.WithWearOf(held);
        if (mover.IsOver || weapon == held)
        {
            return held;
        }
        mover.Agent.Rearm(slot, weapon);
        mover.SetLastWord(slot, isGames: true);
        SendEquip(mover, slot, held);
        return weapon;
    }

    /// <summary>The server would refuse a stance that overtook the weapon in its hand, so the agent's stances wait for the answer.</summary>
    private void SendEquip(Mover mover, int slot, Weapon replaced)
    {
        if (replaced == default)
        {
            mover.Stance.AwaitedSlots |= 1 << slot;
        }
        Tell(new Equip { Agent = mover.Agent.Index, Slot = (byte)slot, Weapon = mover.Agent.WeaponIn(slot).ToWire() });
    }

    /// <summary>Does for a release what the server does. It returns the slot that the missile came from, or null.</summary>
    private static int? SpendAmmo(MirrorAgent agent, Wire.Action action)
    {
        if ((ActionKind)action.Kind != ActionKind.Release || action.Object != 0)
        {
            return null;
        }
        int slot = agent.WeaponIn(action.Weapon).Ammo > 0 ? action.Weapon : Array.FindIndex(agent.Description.Weapons, static weapon => weapon is { Ammo: > 0, Ranged: false });
        if (slot < 0)
        {
            return null;
        }
        var source = agent.WeaponIn(slot);
        source.Ammo--;
        agent.Rearm(slot, source);
        agent.Mover?.SetLastWord(slot, isGames: true);
        return slot;
    }

    /// <summary>Takes the server's word on a drop or a pick-up.</summary>
    private void Rearm(uint index, int slot, Weapon weapon)
    {
        if (Announced(index) is { } agent)
        {
            agent.Rearm(slot, weapon);
            agent.Mover?.SetLastWord(slot, isGames: false);
        }
    }

    private void OnEquip(Equip equip)
    {
        if (Announced(equip.Agent) is not { } agent || equip.Slot >= Limits.MaxWeapons)
        {
            return;
        }
        var weapon = Weapon.Of(equip.Weapon);
        if (agent.Mover is { } mover)
        {
            mover.Stance.AwaitedSlots &= ~(1 << equip.Slot);
            weapon = mover.HasLastWord(equip.Slot) ? agent.WeaponIn(equip.Slot).WithWearOf(weapon) : weapon; // the game may have gone on since
        }
        if (weapon != agent.WeaponIn(equip.Slot))
        {
            agent.Rearm(equip.Slot, weapon);
            Notices.Push(new Rearmed(agent.Index, equip.Slot, weapon));
        }
    }

    /// <summary>Lets the description through that the server sends next.</summary>
    private void OnEquipRefused(uint index, uint slot)
    {
        if (agents.Find(index)?.Mover is { } mover && slot < Limits.MaxWeapons)
        {
            mover.SetLastWord((int)slot, isGames: false);
            mover.Stance.AwaitedSlots &= ~(1 << (int)slot);
        }
    }

    /// <summary>Takes a description of an agent, which may be older than what the game has said of its weapons.</summary>
    private void Redescribe(MirrorAgent agent, Agent description)
    {
        var said = agent.Description.Weapons;
        agent.Description = description;
        if (agent.Mover is not { } mover || HolderOf(agent) != (Self, mover.Tenure))
        {
            return;
        }
        mover.DescribedWeapons = description.Weapons;
        foreach (int slot in Enumerable.Range(0, said.Length).Where(mover.HasLastWord))
        {
            agent.Rearm(slot, Weapon.Of(said[slot]).WithWearOf(agent.WeaponIn(slot)));
        }
    }

    /// <summary>Follows a break, which may have lost changes and releases.</summary>
    private void EquipAgain()
    {
        foreach (var mover in movers.Where(mover => !mover.IsOver))
        {
            mover.Stance.AwaitedSlots = 0;
            foreach (int slot in Enumerable.Range(0, Limits.MaxWeapons).Where(mover.HasLastWord))
            {
                var described = Weapon.In(mover.DescribedWeapons, slot);
                if (described != mover.Agent.WeaponIn(slot))
                {
                    SendEquip(mover, slot, described);
                }
            }
        }
    }
}
